def tagger_model(wildcards):
    if plan.downloads_stanza:
        return STANZA
    return record_of(plan.tagger_source) if plan.tagger_source else []


rule mask:
    input:
        transcript=TRANSCRIPT,
        scope=SCOPE,
        model=tagger_model,
    output:
        content=view_of("{system}", MASK_CONTENT),
        style=view_of("{system}", MASK_STYLE),
    log:
        LOGS + "/mask/{system}.log",
    priority: 1
    resources:
        mem_mb=scaled(3000, 60),
        runtime=scaled(15, 15 if settings.tagger == "stanza" else 2),
    params:
        **step(
            "tagging.mask",
            environment=plan.tagger_environment,
            tagger=settings.tagger,
            language=plan.tagger_language,
        ),
    shell:
        STEP


rule count_content:
    input:
        content=view_of("{system}", MASK_CONTENT),
        style=view_of("{system}", MASK_STYLE),
        scope=SCOPE,
    output:
        out=part("content_share", "system"),
    log:
        LOGS + "/count_content/{system}.log",
    params:
        **step("wer.count_content", resampling=RESAMPLING),
    shell:
        STEP


rule make_floors:
    input:
        reference=TURNS,
        sides=SIDES,
    output:
        view=view_of(REFERENCE, FLOORS_VIEW),
        table=part("floors"),
    log:
        LOGS + "/make_floors.log",
    resources:
        mem_mb=scaled(2000, 200),
    params:
        **step(
            "wer.make_floors",
            floors=settings.floors,
            skip_turns=SKIP_TURNS,
            language=settings.language,
            resampling=RESAMPLING,
        ),
    shell:
        STEP
