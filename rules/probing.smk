def seen_by(model, systems, splits):
    """Return what a model's probes read of some transcripts."""
    if model in NEURAL:
        return expand(VECTORS, system=systems, model=model, view=PLAIN, split=splits)
    return expand(TRANSCRIPT, system=systems)


rule sample_trials:
    input:
        trials=TRIALS,
    output:
        sample=SAMPLE,
    log:
        LOGS + "/sample_trials.log",
    conda:
        environment("analysis")
    params:
        max_trials=settings.probing.max_trials,
        seed=settings.seed,
        code=code_of("sample_trials"),
    shell:
        "{STEP} sample_trials --trials {input.trials:q} --max-trials {params.max_trials}"
        " --seed {params.seed} --out {output.sample:q} 2> {log:q}"


rule probe:
    input:
        seen=lambda wildcards: seen_by(
            wildcards.model,
            wildcards.system,
            ["train"] * plan.has_train_split(wildcards.system) + ["test"],
        ),
        sample=SAMPLE,
        scores=SCORES,
        trials=TRIALS,
        sides=SIDES,
    output:
        probes=RESULTS + "/probes/{system}/{model}.npz",
        probing=DATA + "/parts/probing/{system}/{model}.parquet",
        topic=DATA + "/parts/probe_topic/{system}/{model}.parquet",
    log:
        LOGS + "/probe/{system}/{model}.log",
    conda:
        environment("analysis")
    resources:
        mem_mb=scaled(2000, 60),
        runtime=scaled(30, 1),
    params:
        model=json_by("model", plan.models),
        skip_turns=settings.trials.skip_turns,
        max_iter=settings.probing.max_iter,
        resampling=RESAMPLING,
        min_trials=settings.statistics.min_trials,
        trains=lambda wildcards: plan.has_train_split(wildcards.system),
        code=code_of("probe"),
    shell:
        "{STEP} probe --seen {input.seen:q} --sample {input.sample:q} --scores {input.scores:q}"
        " --trials {input.trials:q} --sides {input.sides:q} --system {wildcards.system}"
        " --model {params.model:q} --skip-turns {params.skip_turns} --max-iter {params.max_iter}"
        " --resampling {params.resampling:q} --min-trials {params.min_trials}"
        " --probes {output.probes:q} --probing {output.probing:q} --topic {output.topic:q}"
        " --trains {params.trains} 2> {log:q}"


if plan.runs("probing") and plan.embedders:
    PARTS["probing"] += expand(
        rules.probe.output.probing, system=plan.transcripts, model=plan.embedders
    )
    PARTS["probe_topic"] += expand(
        rules.probe.output.topic, system=plan.transcripts, model=plan.embedders
    )
