# Set-up: all that needs a network, and the conversion of models. It fills TALKPRINT_HOME under
# locks. The outputs are the study's own records: Snakemake deletes a job's outputs when it starts
# or fails, which must never happen to a file that another study is reading.

from talkprint.home import home

ANY_CODE = "any"  # a version for steps whose results outlast changes to their code


def shared_folder(kind, key=None):
    return lambda wildcards: home() / "models" / (key or wildcards.key) / kind


def decoding_environment(wildcards):
    """A model is converted where it will run, so that a GPU study needs no CPU build."""
    sources = plan.recogniser_sources.items()
    users = [name for name, source in sources if source.key == wildcards.key]
    return plan.environment_of(next(name for name in users if plan.backends[name].converted))


localrules:
    fetch_model,
    fetch_stanza,
    fetch_voice_encoder,
    prepare_speechbrain,
    make_environment,


rule fetch_model:
    output:
        record=MODELS + "/{key}/model.json",
    log:
        LOGS + "/fetch_model/{key}.log",
    wildcard_constraints:
        key=one_of(plan.sources),
    params:
        **step(
            "fetch.fetch_model",
            ANY_CODE,
            source=lambda wildcards: plan.sources[wildcards.key],
            folder=shared_folder("files"),
        ),
    shell:
        STEP


rule fetch_stanza:
    output:
        record=STANZA,
    log:
        LOGS + "/fetch_stanza.log",
    params:
        **step(
            "fetch.fetch_stanza",
            ANY_CODE,
            environment="torch",
            language=plan.tagger_language,
            folder=shared_folder("files", f"stanza-{plan.tagger_language}"),
        ),
    shell:
        STEP


rule fetch_voice_encoder:
    output:
        record=RESEMBLYZER,
    log:
        LOGS + "/fetch_voice_encoder.log",
    params:
        **step(
            "diarize.fetch_voice_encoder",
            ANY_CODE,
            environment="torch",
            folder=shared_folder("files", resemblyzer.FOLDER),
        ),
    shell:
        STEP


rule prepare_speechbrain:
    input:
        model=MODELS + "/{key}/model.json",
    output:
        record=MODELS + "/{key}/speechbrain.json",
    log:
        LOGS + "/prepare_speechbrain/{key}.log",
    params:
        **step(
            "fetch.prepare_speechbrain",
            ANY_CODE,
            environment="torch",
            folder=shared_folder("speechbrain"),
        ),
    shell:
        STEP


rule convert_whisper:
    input:
        model=MODELS + "/{key}/model.json",
    output:
        record=MODELS + "/{key}/ctranslate2.json",
    log:
        LOGS + "/convert_whisper/{key}.log",
    resources:
        mem_mb=scaled(12_000, 0),
    params:
        **step(
            "fetch.convert_whisper",
            ANY_CODE,
            environment=decoding_environment,
            folder=shared_folder("ctranslate2"),
        ),
    shell:
        STEP


rule make_environment:
    output:
        touch(DATA + "/environments/{name}.ready"),
    params:
        **interpreter(lambda wildcards: wildcards.name),
    shell:
        "{params.python:q} --version > /dev/null"


rule fetch:
    input:
        [f"{DATA}/environments/{name}.ready" for name in plan.environments],
        [record_of(source) for source in plan.sources.values()],
        STANZA if plan.downloads_stanza else [],
        VOICE_ENCODER if plan.runs_diarizer else [],
        RESEMBLYZER if plan.voice_shards else [],
        [
            record_of(source, "speechbrain")
            for name, source in plan.recogniser_sources.items()
            if plan.backends[name].prepared
        ],
