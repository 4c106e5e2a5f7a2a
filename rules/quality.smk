from talkprint.quality import acoustic_analysis

RESEGMENTED = DATA + "/quality/resegmented/{system}.parquet"
FEATURES = DATA + "/quality/features/{system}/{shard}.parquet"
TAGS = DATA + "/quality/tags/{system}.parquet"
ESTIMATORS = str(quality_files.estimator_file(plan.results, "{system}"))
STAND_IN_REFERENCE = DATA + "/quality/stand_in.parquet"
IMPORTED = plan.made_by("import_transcripts", "combine")
FITTING = settings.quality.model_dump(
    exclude={"aligner", "language_model", "train_study", "stand_in"}, exclude_unset=True
)


def by_segment(system):
    """Return the system's text for each segment that the aligner analysed."""
    return (RESEGMENTED if system in IMPORTED else TRANSCRIPT).format(system=system)


def other_transcripts(wildcards):
    return [by_segment(system) for system in plan.quality.systems if system != wildcards.system]


def heterogeneous_examples(wildcards):
    """Take this study's own examples from the join, so that no fit waits for another."""
    source = plan.quality.heterogeneous(wildcards.system)
    is_own = source.name in plan.quality.systems
    return EXAMPLES.format(system=source.name) if is_own else source.examples


def fitting_minutes(wildcards, attempt):
    chosen = settings.quality
    fits = chosen.draws * chosen.search * (1 + len(chosen.tau))
    return round((15 + fits * max(1, chosen.max_turns / 2000) ** 2) * attempt)


rule listen:
    input:
        calls=CHANNELS,
        turns=SEGMENTS,
        scope=SCOPE,
        aligner=record_of(plan.quality.aligner),
    output:
        out=ACOUSTICS,
    log:
        LOGS + "/listen/{shard}.log",
    priority: 2
    resources:
        gpu=GPUS,
        mem_mb=scaled(6000, 20),
        runtime=decoding_minutes,
    params:
        **step(
            "quality_features.analyse_acoustics",
            lambda wildcards: (acoustic_analysis.RECIPE, plan.audio_version(wildcards.shard)),
            environment=plan.aligner_environment,
            device=plan.device,
            **SHARDING,
        ),
    shell:
        STEP_KEEPING_MEMORY


rule resegment:
    input:
        transcript=TRANSCRIPT,
        acoustics=expand(ACOUSTICS, shard=plan.shards),
        turns=SEGMENTS,
    output:
        out=RESEGMENTED,
    log:
        LOGS + "/resegment/{system}.log",
    resources:
        mem_mb=scaled(2000, 1),
    params:
        **step("quality.resegment"),
    shell:
        STEP


rule extract_features:
    input:
        transcript=lambda wildcards: RESEGMENTED if wildcards.system in IMPORTED else SHARD,
        acoustics=ACOUSTICS,
        language_model=record_of(plan.quality.language_model),
    output:
        out=FEATURES,
    log:
        LOGS + "/extract_features/{system}/{shard}.log",
    priority: 1
    resources:
        mem_mb=scaled(5000, 6),
        runtime=scaled(15, 0.5),
    params:
        **step(
            "quality_features.extract_shard_features",
            environment=plan.language_model_environment,
            cache=plan.cache,
        ),
    shell:
        STEP_KEEPING_MEMORY


rule tag_words:
    input:
        transcript=lambda wildcards: by_segment(wildcards.system),
    output:
        out=TAGS,
    log:
        LOGS + "/tag_words/{system}.log",
    resources:
        runtime=scaled(15, 2),
    params:
        **step("tagging.tag_words", environment="spacy"),
    shell:
        STEP


rule join_examples:
    input:
        features=expand(FEATURES, shard=plan.shards, allow_missing=True),
        tags=TAGS,
        transcript=lambda wildcards: by_segment(wildcards.system),
        others=other_transcripts,
        segments=if_segmented(CHANNELS),
        reference=TURNS,
        calls=CALLS,
    output:
        out=EXAMPLES,
        cost=part("quality_cost", "system"),
    log:
        LOGS + "/join_examples/{system}.log",
    resources:
        mem_mb=scaled(2000, 6),
    params:
        **step(
            "quality.join_examples",
            is_aligner=lambda wildcards: plan.quality.is_aligner[wildcards.system],
        ),
    shell:
        STEP


rule fit_quality:
    input:
        examples=EXAMPLES,
    output:
        scores=part("quality_homogeneous", "system"),
        selected=part("quality_features", "system"),
        curve=part("review_curve", "system"),
        estimators=ESTIMATORS,
        learnt=str(quality_files.examples_file(plan.results, "{system}")),
    log:
        LOGS + "/fit_quality/{system}.log",
    wildcard_constraints:
        system=one_of([] if plan.quality.on_stand_in else plan.quality.systems),
    priority: 1
    resources:
        mem_mb=scaled(3000, 4),
        runtime=fitting_minutes,
    params:
        **step("quality.fit_quality", settings=FITTING, resampling=RESAMPLING),
    shell:
        STEP


rule judge_text:
    input:
        sources=[
            by_segment(system) if plan.listens else TRANSCRIPT.format(system=system)
            for system in plan.voters
        ],
        reference=TURNS,
        calls=CALLS,
        borrowed=plan.quality.borrowed_text_estimators or [],
    output:
        scores=part("quality_from_text"),
        estimates=part("estimated_wer_from_text"),
        review=part("review_from_text"),
        estimators=TEXT_ESTIMATORS,
        stand_in=STAND_IN_REFERENCE,
    log:
        LOGS + "/judge_text.log",
    resources:
        mem_mb=scaled(3000, 60),
        runtime=scaled(20, 3),
    params:
        **step(
            "text_quality.judge_text",
            study=settings.study,
            synthetic=plan.is_demo,
            # Beside the estimators that use the audio, errors are counted as they count them.
            normalizer="paper" if plan.listens else settings.wer.normalizer,
            language=settings.language,
            same_turns=plan.listens,
            quotes=settings.report.quotes,
            settings=FITTING,
            resampling=RESAMPLING,
        ),
    shell:
        STEP


rule fit_on_stand_in:
    input:
        examples=EXAMPLES,
        stand_in=STAND_IN_REFERENCE,
    output:
        estimators=ESTIMATORS,
        learnt=str(quality_files.examples_file(plan.results, "{system}")),
    log:
        LOGS + "/fit_on_stand_in/{system}.log",
    wildcard_constraints:
        system=one_of(plan.quality.systems if plan.quality.on_stand_in else []),
    resources:
        mem_mb=scaled(3000, 4),
        runtime=fitting_minutes,
    params:
        **step("quality.fit_on_stand_in", settings=FITTING, seed=settings.seed),
    shell:
        STEP


rule transfer_quality:
    input:
        examples=EXAMPLES,
        source=heterogeneous_examples,
    output:
        scores=part("quality_heterogeneous", "system"),
    log:
        LOGS + "/transfer_quality/{system}.log",
    resources:
        mem_mb=scaled(3000, 4),
        runtime=fitting_minutes,
    params:
        **step(
            "quality.transfer_quality",
            trained_on=lambda wildcards: plan.quality.heterogeneous(wildcards.system).name,
            settings=FITTING,
            resampling=RESAMPLING,
        ),
    shell:
        STEP


rule estimate_wer:
    input:
        examples=EXAMPLES,
        estimators=estimator_files,
    output:
        estimates=part("estimated_wer", "system"),
        review=part("review", "system"),
    log:
        LOGS + "/estimate_wer/{system}.log",
    resources:
        mem_mb=scaled(2000, 6),
    params:
        **step(
            "quality.estimate_wer",
            trained_on=lambda wildcards: [
                source.name for source in plan.quality.estimator_sources(wildcards.system)
            ],
            quotes=settings.report.quotes,
        ),
    shell:
        STEP


rule index_estimators:
    input:
        expand(ESTIMATORS, system=plan.quality.systems),
        aligner=record_of(plan.quality.aligner),
        language_model=record_of(plan.quality.language_model),
    output:
        out=ESTIMATOR_INDEX,
    log:
        LOGS + "/index_estimators.log",
    params:
        **step(
            "quality.index_estimators",
            study=settings.study,
            synthetic=plan.is_demo,
            systems=plan.quality.is_aligner,
            stand_in=plan.quality.on_stand_in,
        ),
    shell:
        STEP
