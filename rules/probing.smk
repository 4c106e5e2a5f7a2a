def probed_files(wildcards):
    splits = ["train", "test"] if plan.has_train_split(wildcards.system) else ["test"]
    return probe_inputs(wildcards.model, wildcards.system, splits)


rule sample_trials:
    input:
        trials=TRIALS,
    output:
        out=PROBE_SAMPLE,
    log:
        LOGS + "/sample_trials.log",
    params:
        **step(
            "attribution.sample_trials", max_trials=settings.probing.max_trials, seed=settings.seed
        ),
    shell:
        STEP


rule probe:
    input:
        inputs=probed_files,
        sample=PROBE_SAMPLE,
        scores=SCORES,
        trials=TRIALS,
        sides=SIDES,
    output:
        probes=PROBES,
        probing=part("probing", "system", "model"),
        topic=part("probe_topic", "system", "model"),
    log:
        LOGS + "/probe/{system}/{model}.log",
    resources:
        mem_mb=scaled(2000, 60),
        runtime=scaled(30, 1),
    params:
        **step(
            "attribution.probe",
            model=model_settings,
            max_iter=settings.probing.max_iter,
            trains=lambda wildcards: plan.has_train_split(wildcards.system),
            testing=TESTING,
        ),
    shell:
        STEP
