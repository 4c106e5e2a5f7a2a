def embedding_inputs(wildcards):
    source = plan.model_sources.get(wildcards.model)
    return {
        "text": view_of(wildcards.system, wildcards.view),
        "sides": SIDES,
        "trials": TRIALS if wildcards.split == "test" else PROBE_SAMPLE,
        "weights": record_of(source) if source else [],
    }


def embedding_step(device):
    return step(
        "embed.main",
        lambda wildcards: code_digest("embed.main", plan.kinds[wildcards.model].module),
        environment=lambda wildcards: plan.environment_of_model(wildcards.model),
        model=model_settings,
        skip_turns=SKIP_TURNS,
        device=device,
    )


def test_vectors(wildcards):
    return expand(VECTORS, view=views_of(wildcards.system), split="test", **wildcards)


rule embed:
    input:
        unpack(embedding_inputs),
    output:
        out=VECTORS,
    log:
        LOGS + "/embed/{system}/{model}/{view}.{split}.log",
    wildcard_constraints:
        model=one_of(plan.neural_models),
    priority: 1
    resources:
        gpu=GPUS,
        mem_mb=scaled(4000, 100),
        runtime=scaled(15, 2 if GPUS else 60),
    params:
        **embedding_step(plan.device),
    shell:
        STEP


# A rule of its own, so that a cluster's profile does not send it to a GPU.
use rule embed as count_grams with:
    wildcard_constraints:
        model=one_of(slug for slug in plan.embedders if slug not in plan.neural_models),
    resources:
        gpu=0,
        mem_mb=scaled(2000, 40),
        runtime=scaled(15, 0.5),
    params:
        **embedding_step("cpu"),


rule score:
    input:
        vectors=test_vectors,
        trials=TRIALS,
    output:
        scores=SCORES,
        truncation=part("truncation", "system", "model"),
    log:
        LOGS + "/score/{system}/{model}.log",
    params:
        **step("attribution.score", model=lambda wildcards: model_settings(wildcards).name),
    shell:
        STEP


rule compare:
    input:
        scores=expand(SCORES, system=plan.transcripts, model=plan.models),
        trials=TRIALS,
        sides=SIDES,
        wer=parts("wer", system=plan.systems, view=PLAIN) if "control" in TABLES else [],
    output:
        attribution=part("attribution"),
        summary=part("attribution_summary"),
        significance=part("significance"),
        control=part("control"),
    log:
        LOGS + "/compare.log",
    params:
        **step("attribution.compare", simulated=plan.simulated, testing=TESTING),
    shell:
        STEP


rule measure_surface:
    input:
        transcript=TRANSCRIPT,
        trials=TRIALS,
        sides=SIDES,
    output:
        overlap=part("overlap", "system"),
        length=part("length", "system"),
    log:
        LOGS + "/measure_surface/{system}.log",
    params:
        **step("attribution.measure_surface", testing=TESTING),
    shell:
        STEP
