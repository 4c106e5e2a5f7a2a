COUNTS = DATA + "/counts/{system}.parquet"
ENTITIES, NOISE = DATA + "/entities.parquet", DATA + "/noise/{shard}.parquet"
SAMPLE = DATA + "/sample.parquet"  # the scope of the breakdowns that cost too much for all calls
HAS_SCORED_AUDIO = any(call.decodable and call.has_reference for call in plan.calls)


rule score_wer:
    input:
        reference=lambda wildcards: view_of(REFERENCE, wildcards.view),
        hypothesis=lambda wildcards: view_of(wildcards.system, wildcards.view),
        scope=SCOPE,
    output:
        pooled=part("wer", "system", "view"),
        by_call=part("wer_by_call", "system", "view"),
    log:
        LOGS + "/score_wer/{system}/{view}.log",
    priority: 1  # with find_errors, it is the longest chain of jobs in a large study
    resources:
        mem_mb=scaled(2000, 20),
        runtime=scaled(15, 0.2),
    params:
        **step(
            "wer.score_wer",
            environment=plan.scoring_environment,
            variant=lambda wildcards: wildcards.view,
            settings=settings.wer,
            language=settings.language,
            resampling=RESAMPLING,
        ),
    shell:
        STEP


rule find_errors:
    input:
        reference=TURNS,
        hypothesis=TRANSCRIPT,
        scope=SCOPE,
        calls=CALLS,
        by_call=parts("wer_by_call", system="{system}", view=PLAIN),
        metadata=list(map(str, settings.corpus.metadata)),
        noise=expand(NOISE, shard=plan.shards if HAS_SCORED_AUDIO else []),
        sample=SAMPLE if HAS_SCORED_AUDIO else [],
    output:
        groups=part("groups", "system"),
        out=part("errors", "system"),
        worst=part("worst_turns", "system"),
        breakdown=part("wer_breakdown", "system"),
        formatting=part("formatting", "system"),
        counts=COUNTS,
    log:
        LOGS + "/find_errors/{system}.log",
    priority: 1
    params:
        **step(
            "wer.find_errors",
            environment=plan.scoring_environment,
            settings=settings.wer,
            quotes=settings.report.quotes,
            language=settings.language,
            resampling=RESAMPLING,
        ),
    shell:
        STEP


rule sample_calls:
    input:
        reference=TURNS,
        scope=SCOPE,
    output:
        out=SAMPLE,
    log:
        LOGS + "/sample_calls.log",
    params:
        **step("wer.sample_calls", words=settings.wer.sampled_words, seed=settings.seed),
    shell:
        STEP


rule measure_noise:
    input:
        calls=CHANNELS,
        turns=TURNS,
        scope=SAMPLE,
    output:
        out=NOISE,
    log:
        LOGS + "/measure_noise/{shard}.log",
    resources:
        mem_mb=scaled(4000, 20),
        runtime=scaled(15 + settings.calls_per_job // 10, 0),
    params:
        **step("noise.main", size=settings.calls_per_job),
        audio=lambda wildcards: plan.audio_version(wildcards.shard),
    shell:
        STEP


rule tag_entities:
    input:
        reference=TURNS,
        scope=SAMPLE,
    output:
        out=ENTITIES,
    log:
        LOGS + "/tag_entities.log",
    resources:
        mem_mb=scaled(3000, 60),
        runtime=scaled(15, 2),
    params:
        **step("tagging.tag_entities", environment="spacy"),
    shell:
        STEP


rule score_terms:
    input:
        reference=TURNS,
        hypothesis=TRANSCRIPT,
        scope=SCOPE,
        listed=str(settings.wer.term_list) if settings.wer.term_list else [],
        entities=ENTITIES if plan.tags_entities else [],
        sample=SAMPLE if plan.tags_entities else [],
    output:
        classes=part("term_classes", "system"),
        terms=part("terms", "system"),
        examples=part("term_errors", "system"),
    log:
        LOGS + "/score_terms/{system}.log",
    resources:
        mem_mb=scaled(2000, 20),
        runtime=scaled(15, 0.2),
    params:
        **step(
            "terms.score_terms",
            normalizer=settings.wer.normalizer,
            language=settings.language,
            resampling=RESAMPLING,
        ),
    shell:
        STEP


rule rank_systems:
    input:
        counts=expand(COUNTS, system=plan.systems),
        segments=if_segmented(CHANNELS),
    output:
        out=part("ranking"),
    log:
        LOGS + "/rank_systems.log",
    params:
        **step(
            "wer.rank_systems",
            turn_times=dict.fromkeys(plan.systems)
            | dict.fromkeys(plan.made_by("derive"), "reference")
            | dict.fromkeys(plan.made_by("import_transcripts", "combine"), "own")
            | {n: "own" for n in plan.made_by("upload") if settings.systems[n].sends_whole_calls},
            language=settings.language,
            resampling=RESAMPLING,
        ),
    shell:
        STEP
