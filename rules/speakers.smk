# Score each system's speaker labels.

from talkprint.formats.uem import uem_files
from talkprint.storage.files import fingerprint


def speakers_version(wildcards):
    uem = settings.der.uem
    return code_digest("speakers.score_speakers"), fingerprint(uem_files(uem) if uem else [])


rule score_speakers:
    input:
        reference=TURNS,
        hypothesis=TRANSCRIPT,
        scope=SCOPE,
        diarization=diarization_of,
        word_counts=parts("wer_by_call", system="{system}", view=PLAIN) if plan.runs("wer") else [],
    output:
        der_table=part("der", "system"),
        split_table=part("speaker_errors", "system"),
        by_call=part("speakers_by_call", "system"),
        timelines=part("speaker_timelines", "system"),
    log:
        LOGS + "/score_speakers/{system}.log",
    params:
        **step(
            "speakers.score_speakers",
            speakers_version,
            settings=settings.der,
            normalizer=settings.wer.normalizer,
            language=settings.language,
            resampling=RESAMPLING,
        ),
    shell:
        STEP
