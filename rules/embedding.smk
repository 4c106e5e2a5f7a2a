from talkprint.attribution import KINDS

VECTORS = DATA + "/vectors/{system}/{model}/{view}.{split}.parquet"
SCORES = DATA + "/scores/{system}/{model}.parquet"
SAMPLE = DATA + "/probe_sample.parquet"
WORD_VIEWS = [PLAIN] + [MASK_CONTENT] * plan.runs("masking")
NEURAL = [slug for slug, model in plan.models.items() if KINDS[model.kind].neural]


def embedding_inputs(wildcards):
    source = plan.model_sources.get(wildcards.model)
    return {
        "text": view_of(wildcards.system, wildcards.view),
        "sides": SIDES,
        "trials": TRIALS if wildcards.split == "test" else SAMPLE,
        "weights": record_of(source) if source else [],
    }


def views_of(system):
    return WORD_VIEWS + [FLOORS_VIEW] * (plan.runs("floors") and system == REFERENCE)


def test_vectors(wildcards):
    return expand(VECTORS, view=views_of(wildcards.system), split="test", **wildcards)


rule embed:
    input:
        unpack(embedding_inputs),
    output:
        vectors=VECTORS,
    log:
        LOGS + "/embed/{system}/{model}/{view}.{split}.log",
    wildcard_constraints:
        model=one_of(NEURAL),
    priority: 1
    conda:
        lambda wildcards: environment(KINDS[plan.models[wildcards.model].kind].environment)
    resources:
        gpu=GPUS,
        mem_mb=scaled(4000, 100),
        runtime=scaled(15, 2 if GPUS else 60),
    params:
        model=json_by("model", plan.models),
        skip_turns=settings.trials.skip_turns,
        device=plan.device,
        code=code_of("embed"),
    shell:
        "{STEP} embed --text {input.text:q} --sides {input.sides:q} --trials {input.trials:q}"
        " --weights {input.weights:q} --system {wildcards.system} --view {wildcards.view}"
        " --split {wildcards.split} --model {params.model:q} --skip-turns {params.skip_turns}"
        " --device {params.device} --out {output.vectors:q} 2> {log:q}"


# A rule of its own, so that a cluster's profile does not send it to a GPU.
use rule embed as count_grams with:
    wildcard_constraints:
        model=one_of(slug for slug in plan.embedders if slug not in NEURAL),
    resources:
        gpu=0,
        mem_mb=scaled(2000, 40),
        runtime=scaled(15, 0.5),
    params:
        model=json_by("model", plan.models),
        skip_turns=settings.trials.skip_turns,
        device="cpu",
        code=code_of("embed"),


rule score:
    input:
        vectors=test_vectors,
        trials=TRIALS,
    output:
        scores=SCORES,
        truncation=DATA + "/parts/truncation/{system}/{model}.parquet",
    log:
        LOGS + "/score/{system}/{model}.log",
    conda:
        environment("analysis")
    params:
        model=lambda wildcards: plan.models[wildcards.model].name,
        code=code_of("score"),
    shell:
        "{STEP} score --vectors {input.vectors:q} --trials {input.trials:q}"
        " --system {wildcards.system} --model={params.model:q} --scores {output.scores:q}"
        " --truncation {output.truncation:q} 2> {log:q}"


HAS_CONTROL = plan.runs("wer") and bool(plan.simulated)


rule compare:
    input:
        scores=expand(SCORES, system=plan.transcripts, model=plan.models),
        trials=TRIALS,
        sides=SIDES,
        wer=wer_parts("pooled", PLAIN) if HAS_CONTROL else [],
    output:
        attribution=DATA + "/parts/attribution.parquet",
        summary=DATA + "/parts/attribution_summary.parquet",
        significance=DATA + "/parts/significance.parquet",
        control=DATA + "/parts/control.parquet",
    log:
        LOGS + "/compare.log",
    conda:
        environment("analysis")
    params:
        simulated=plan.simulated,
        resampling=RESAMPLING,
        min_trials=settings.statistics.min_trials,
        code=code_of("compare"),
    shell:
        "{STEP} compare --scores {input.scores:q} --trials {input.trials:q} --sides {input.sides:q}"
        " --wer {input.wer:q} --simulated {params.simulated} --resampling {params.resampling:q}"
        " --min-trials {params.min_trials} --attribution {output.attribution:q}"
        " --summary {output.summary:q} --significance {output.significance:q}"
        " --control {output.control:q} 2> {log:q}"


rule measure_surface:
    input:
        transcript=TRANSCRIPT,
        trials=TRIALS,
        sides=SIDES,
    output:
        overlap=DATA + "/parts/overlap/{system}.parquet",
        length=DATA + "/parts/length/{system}.parquet",
    log:
        LOGS + "/measure_surface/{system}.log",
    conda:
        environment("analysis")
    params:
        skip_turns=settings.trials.skip_turns,
        resampling=RESAMPLING,
        min_trials=settings.statistics.min_trials,
        code=code_of("measure_surface"),
    shell:
        "{STEP} measure_surface --transcript {input.transcript:q} --trials {input.trials:q}"
        " --sides {input.sides:q} --system {wildcards.system} --skip-turns {params.skip_turns}"
        " --resampling {params.resampling:q} --min-trials {params.min_trials}"
        " --overlap {output.overlap:q} --length {output.length:q} 2> {log:q}"


if plan.runs("attribution"):
    PARTS["attribution"] += [rules.compare.output.attribution]
    PARTS["attribution_summary"] += [rules.compare.output.summary]
    PARTS["overlap"] += expand(rules.measure_surface.output.overlap, system=plan.transcripts)
    PARTS["length"] += expand(rules.measure_surface.output.length, system=plan.transcripts)
    if len(plan.transcripts) * len(plan.models) > 1:
        PARTS["significance"] += [rules.compare.output.significance]
    if HAS_CONTROL:
        PARTS["control"] += [rules.compare.output.control]
    if NEURAL:
        PARTS["truncation"] += expand(
            rules.score.output.truncation, system=plan.transcripts, model=NEURAL
        )
