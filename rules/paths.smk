# The files that pass from one stage to another. Rules name them by path and never as
# `rules.x.output`, which would let a cluster job run earlier steps again if the config changed.

from talkprint.anonymization import SHARE_FOLDER
from talkprint.attribution import idiolect
from talkprint.pretrained import resemblyzer
from talkprint.quality import files as quality_files
from talkprint.storage.tables import PLAIN, REFERENCE
from talkprint.text.floors import FLOORS_VIEW
from talkprint.text.masking import MASK_CONTENT, MASK_STYLE

RESULTS = str(plan.results)
DATA, LOGS, MODELS = RESULTS + "/data", RESULTS + "/logs", RESULTS + "/data/models"
STANZA = MODELS + f"/stanza-{plan.tagger_language}/model.json"

CALLS, SCOPE = DATA + "/calls.parquet", DATA + "/scope.parquet"
TRANSCRIPT = RESULTS + "/transcripts/{system}.parquet"
TURNS = TRANSCRIPT.format(system=REFERENCE)
# What recognisers are given: the corpus's channels and turns, or those found in the audio.
FOUND_CALLS, FOUND_TURNS = DATA + "/segments/calls.parquet", DATA + "/segments/turns.parquet"
CHANNELS, SEGMENTS = (FOUND_CALLS, FOUND_TURNS) if plan.segment_shards else (CALLS, TURNS)
DIARIZATION = DATA + "/segments/diarization.parquet"  # who spoke when, if plan.diarized_shards
SHARD = DATA + "/shards/{system}/{shard}.parquet"
EXPORT = RESULTS + "/exports/{system}.stm"
CALL_EXPORTS, RTTM_EXPORT = RESULTS + "/exports/calls/{system}", RESULTS + "/exports/{system}.rttm"
EXPORTS = [CALL_EXPORTS, RTTM_EXPORT] + [
    f"{RESULTS}/{folder}/{{system}}.{suffix}"
    for folder in ("exports", "exports/as-written")
    for suffix in ("stm", "seglst.json")
]
SHARED_COPY = f"{RESULTS}/{SHARE_FOLDER}/{{system}}"

SIDES, TRIALS = (
    f"{DATA}/pilot/{name}.parquet" if settings.limit_calls else f"{DATA}/{name}.parquet"
    for name in ("sides", "trials")
)
PROBE_SAMPLE = DATA + "/probe_sample.parquet"
VECTORS = DATA + "/vectors/{system}/{model}/{view}.{split}.parquet"
SCORES = DATA + "/scores/{system}/{model}.parquet"
LINKS = DATA + "/linkage/{system}/{view}.parquet"
PROBES = RESULTS + "/probes/{system}/{model}.npz"
WORD_VIEWS = [PLAIN, MASK_CONTENT] if plan.runs("masking") else [PLAIN]

ACOUSTICS = DATA + "/quality/sounds/{shard}.parquet"
EXAMPLES = DATA + "/quality/examples/{system}.parquet"
ESTIMATOR_INDEX = str(plan.results / quality_files.FOLDER / quality_files.INDEX)
TEXT_ESTIMATORS = str(quality_files.text_estimators_file(plan.results))

CSV, REPORT = RESULTS + "/tables/{table}.csv", RESULTS + "/report.html"


def record_of(source, kind="model"):
    """Return the study's record of a pretrained model: its folder and its revision."""
    return f"{MODELS}/{source.key}/{kind}.json"


RESEMBLYZER = f"{MODELS}/{resemblyzer.FOLDER}/model.json"
VOICE_ENCODER = record_of(plan.diarization.embedding) if plan.diarization.embedding else RESEMBLYZER


def view_of(system, view):
    """Return the file that holds a transcript, plain or altered."""
    if view == PLAIN:
        return TRANSCRIPT.format(system=system)
    return f"{DATA}/views/{system}/{view}.parquet"


def views_of(system):
    """Return the views of a transcript that attribution is tested on."""
    return [*WORD_VIEWS, FLOORS_VIEW] if plan.runs("floors") and system == REFERENCE else WORD_VIEWS


def probe_inputs(model, systems, splits):
    """Return what a model's probes read: a neural model's vectors, or else the transcripts."""
    if model in plan.neural_models:
        return expand(VECTORS, system=systems, model=model, view=PLAIN, split=splits)
    return expand(TRANSCRIPT, system=systems)


def estimator_files(wildcards):
    return [source.estimators for source in plan.quality.estimator_sources(wildcards.system)]


def fitted_models():
    """Return the files of all probes, idiolect models and quality estimators."""
    files = []
    if plan.runs("probing"):
        files += expand(PROBES, system=plan.transcripts, model=plan.embedders)
    if plan.has_idiolect:
        pattern = f"{RESULTS}/{idiolect.NAME}" + "/{system}/{view}.json"
        files += expand(pattern, system=plan.transcripts, view=WORD_VIEWS)
    if plan.runs("quality") and plan.quality.reads_text:
        files.append(TEXT_ESTIMATORS)
    if plan.listens and (plan.quality.fits or plan.quality.on_stand_in):
        files.append(ESTIMATOR_INDEX)
        for file_of in (quality_files.estimator_file, quality_files.examples_file):
            files += [str(file_of(plan.results, system)) for system in plan.quality.systems]
    return files


def diarization_of(wildcards):
    """Return who spoke when, for a system that is given the turns that the study finds."""
    is_given = wildcards.system in plan.made_by("transcribe", "run_command")
    return DIARIZATION if is_given and plan.diarized_shards else []


def if_segmented(path):
    return path if plan.segment_shards else []


def part(name, *wildcards):
    """Return the pattern for one job's rows of a result table."""
    return "/".join([DATA, "parts", name, *(f"{{{key}}}" for key in wildcards)]) + ".parquet"


def parts(name, **values):
    return expand(part(name, *values), **values)
