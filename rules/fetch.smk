# All that needs a network. It runs on the submitting host, and writes to TALKPRINT_HOME.

from talkprint.home import environment_marker

MODELS = str(home() / "models")


def record_of(source):
    return f"{MODELS}/{source.key}/model.json"


localrules:
    fetch_model,
    fetch_stanza,
    prepare_speechbrain,
    make_environment,


rule fetch_model:
    output:
        record=MODELS + "/{key}/model.json",
    log:
        LOGS + "/fetch_model/{key}.log",
    wildcard_constraints:
        key=one_of(plan.sources),
    conda:
        environment("analysis")
    params:
        source=json_by("key", plan.sources),
    shell:
        "{STEP} fetch_model --source {params.source:q} --record {output.record:q} 2> {log:q}"


rule fetch_stanza:
    output:
        record=MODELS + "/stanza-en/model.json",
    log:
        LOGS + "/fetch_stanza.log",
    conda:
        environment("torch")
    shell:
        "{STEP} fetch_stanza --record {output.record:q} 2> {log:q}"


rule prepare_speechbrain:
    input:
        model=rules.fetch_model.output.record,
    output:
        record=MODELS + "/{key}/speechbrain.json",
    log:
        LOGS + "/prepare_speechbrain/{key}.log",
    conda:
        environment("speechbrain")
    shell:
        "{STEP} prepare_speechbrain --model {input.model:q} --record {output.record:q} 2> {log:q}"


rule make_environment:
    output:
        touch(str(home()) + "/envs/{name}.{version}.ready"),
    conda:
        lambda wildcards: environment(wildcards.name)
    shell:
        "python --version > /dev/null"


rule fetch:
    input:
        [environment_marker(name) for name in plan.environments],
        [record_of(source) for source in plan.sources.values()],
        rules.fetch_stanza.output if plan.downloads_stanza else [],
        [
            rules.prepare_speechbrain.output.record.format(key=source.key)
            for name, source in plan.recogniser_sources.items()
            if plan.backends[name].prepared
        ],
