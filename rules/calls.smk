# The pages beside the report, on which calls are read, heard and corrected.

from talkprint.report import calls as pages
from talkprint.report.calls import viewer
from talkprint.storage.files import digest
from talkprint.text.languages import unit_of

CALL_FOLDER = f"{RESULTS}/{pages.FOLDER}"
CALL_PAGE, CALL_TEXT = f"{CALL_FOLDER}/{pages.PAGE}", f"{CALL_FOLDER}/{pages.TEXT_FOLDER}/{{shard}}"
CALL_LISTING = DATA + "/calls/{shard}.json"
CALL_SHARDS = range(-(-len(plan.calls[: settings.limit_calls]) // pages.CALLS_PER_SHARD))
# Simulated systems come last, so that a recogniser's text is the draft to correct.
SHOWN_TRANSCRIPTS = expand(TRANSCRIPT, system=sorted(plan.systems, key=plan.simulated.__contains__))
SHOWING = {
    "scoring": {"normalizer": settings.wer.normalizer, "language": settings.language},
    "settings": settings.report,
}


def call_pages():
    wanted = settings.report.quotes and plan.transcripts
    return [CALL_PAGE, *expand(CALL_TEXT, shard=CALL_SHARDS)] if wanted else []


def remove_stale_calls():
    if not call_pages():
        viewer.remove_all(Path(CALL_FOLDER))


def stored_tables(*names):
    return [f"{DATA}/tables/{name}.parquet" for name in names if name in TABLES]


@cache
def recordings_version():
    return [plan.audio_version(shard) for shard in plan.shards] if settings.report.has_sound else []


rule write_calls:
    input:
        calls=CALLS,
        channels=CHANNELS,
        scope=SCOPE,
        reference=TURNS,
        transcripts=SHOWN_TRANSCRIPTS,
        review=stored_tables("review"),
    output:
        text=directory(CALL_TEXT),
        listing=CALL_LISTING,
    log:
        LOGS + "/write_calls/{shard}.log",
    resources:
        mem_mb=lambda wildcards, attempt: (3000 + 200 * len(plan.systems)) * attempt,
        runtime=lambda wildcards, attempt: (45 + len(plan.systems)) * attempt,
    params:
        **step(
            "calls.write_calls",
            lambda wildcards: digest(code_digest("calls.write_calls"), recordings_version()),
            **SHOWING,
        ),
    shell:
        STEP


rule write_call_page:
    input:
        calls=CALLS,
        channels=CHANNELS,
        reference=TURNS,
        transcripts=SHOWN_TRANSCRIPTS,
        tables=stored_tables(*pages.QUEUED_TABLES),
        ranking=stored_tables("ranking"),
        listings=expand(CALL_LISTING, shard=CALL_SHARDS),
    output:
        page=CALL_PAGE,
    log:
        LOGS + "/write_call_page.log",
    resources:
        mem_mb=lambda wildcards, attempt: (3000 + 200 * len(plan.systems)) * attempt,
        runtime=lambda wildcards, attempt: 30 * attempt,
    params:
        **step(
            "calls.write_page",
            study={
                "name": settings.study,
                # Under this, a browser keeps the corrections that are not yet saved.
                "key": digest(settings.study, Path(settings.corpus.path or "").resolve()),
                "systems": plan.systems,
                "simulated": plan.simulated,
                "synthetic": plan.is_demo,
                "unit": unit_of(settings.language),
                "corrections": settings.corpus.corrections,
            },
            **SHOWING,
        ),
    shell:
        STEP
