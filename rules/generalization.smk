rule generalize:
    input:
        probes=expand(rules.probe.output.probes, system=plan.transcripts, allow_missing=True),
        seen=lambda wildcards: seen_by(wildcards.model, plan.transcripts, "test"),
        scores=expand(SCORES, system=plan.transcripts, allow_missing=True),
        trials=TRIALS,
        sides=SIDES,
    output:
        probing=DATA + "/parts/probing_across/{model}.parquet",
        matrix=DATA + "/parts/generalization/{model}.parquet",
    log:
        LOGS + "/generalize/{model}.log",
    conda:
        environment("analysis")
    resources:
        mem_mb=scaled(3000, 20),
        runtime=scaled(15 + len(plan.transcripts) ** 2, 0.2),
    params:
        model=json_by("model", plan.models),
        skip_turns=settings.trials.skip_turns,
        resampling=RESAMPLING,
        min_trials=settings.statistics.min_trials,
        code=code_of("generalize"),
    shell:
        "{STEP} generalize --probes {input.probes:q} --seen {input.seen:q}"
        " --scores {input.scores:q} --trials {input.trials:q} --sides {input.sides:q}"
        " --model {params.model:q} --skip-turns {params.skip_turns}"
        " --resampling {params.resampling:q} --min-trials {params.min_trials}"
        " --probing {output.probing:q} --matrix {output.matrix:q} 2> {log:q}"


if plan.runs("generalization"):
    PARTS["probing"] += expand(rules.generalize.output.probing, model=plan.embedders)
    PARTS["generalization"] += expand(rules.generalize.output.matrix, model=plan.embedders)
