rule sample_passages:
    input:
        sources=expand(TRANSCRIPT, system=plan.voters),
        reference=TURNS,
    output:
        passages=part("passages"),
        corrected=part("corrected_wer"),
    log:
        LOGS + "/sample_passages.log",
    resources:
        mem_mb=scaled(3000, 20),
        runtime=scaled(15, 1),
    params:
        **step(
            "few_references.sample_passages",
            normalizer=settings.wer.normalizer,
            language=settings.language,
            seed=settings.seed,
            minutes=settings.report.minutes_to_correct,
        ),
    shell:
        STEP
