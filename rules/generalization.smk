rule generalize:
    input:
        probes=expand(PROBES, system=plan.transcripts, allow_missing=True),
        inputs=lambda wildcards: probe_inputs(wildcards.model, plan.transcripts, "test"),
        scores=expand(SCORES, system=plan.transcripts, allow_missing=True),
        trials=TRIALS,
        sides=SIDES,
    output:
        probing=part("probing_across", "model"),
        matrix=part("generalization", "model"),
    log:
        LOGS + "/generalize/{model}.log",
    resources:
        mem_mb=scaled(3000, 20),
        runtime=scaled(15 + len(plan.transcripts) ** 2, 0.2),
    params:
        **step("attribution.generalize", model=model_settings, testing=TESTING),
    shell:
        STEP
