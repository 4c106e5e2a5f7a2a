from talkprint.attribution import idiolect

IDIOLECT = f"{RESULTS}/{idiolect.NAME}" + "/{system}/{view}.json"
PLAIN_IDIOLECT = IDIOLECT.format(system="{system}", view=PLAIN)
IDIOLECT_SCORES = SCORES.format(system="{system}", model=idiolect.NAME)
TESTING = as_json(
    {
        "skip_turns": settings.trials.skip_turns,
        "min_trials": settings.statistics.min_trials,
        "resampling": Resampling(settings.statistics.resamples, settings.seed),
    }
)


rule fit_idiolect:
    input:
        text=lambda wildcards: view_of(wildcards.system, wildcards.view),
        sides=SIDES,
    output:
        model=IDIOLECT,
    log:
        LOGS + "/fit_idiolect/{system}/{view}.log",
    priority: 1
    conda:
        environment("analysis")
    resources:
        mem_mb=scaled(3500, 10),
    params:
        skip_turns=settings.trials.skip_turns,
        seed=settings.seed,
        synthetic=plan.is_demo,
        simulated=lambda wildcards: wildcards.system in plan.simulated,
        code=code_of("fit_idiolect"),
    shell:
        "{KEEP_MEMORY} {STEP} fit_idiolect --text {input.text:q} --sides {input.sides:q}"
        " --skip-turns {params.skip_turns} --seed {params.seed} --synthetic {params.synthetic}"
        " --simulated {params.simulated} --out {output.model:q} 2> {log:q}"


rule score_idiolect:
    input:
        models=expand(IDIOLECT, view=WORD_VIEWS, allow_missing=True),
        texts=lambda wildcards: [view_of(wildcards.system, v) for v in views_of(wildcards.system)],
        sides=SIDES,
        trials=TRIALS,
    output:
        scores=IDIOLECT_SCORES,
        calibration=DATA + "/parts/calibration/{system}.parquet",
        curves=DATA + "/parts/lr_curves/{system}.parquet",
        lengths=DATA + "/parts/auc_by_words/{system}.parquet",
    log:
        LOGS + "/score_idiolect/{system}.log",
    conda:
        environment("analysis")
    params:
        testing=TESTING,
        code=code_of("score_idiolect"),
    shell:
        "{STEP} score_idiolect --models {input.models:q} --texts {input.texts:q}"
        " --sides {input.sides:q} --trials {input.trials:q} --system {wildcards.system}"
        " --testing {params.testing:q} --scores {output.scores:q} --curves {output.curves:q}"
        " --calibration {output.calibration:q} --lengths {output.lengths:q} 2> {log:q}"


rule transfer_idiolect:
    input:
        model=PLAIN_IDIOLECT,
        texts=expand(TRANSCRIPT, system=plan.transcripts),
        scores=expand(IDIOLECT_SCORES, system=plan.transcripts),
        sides=SIDES,
        trials=TRIALS,
    output:
        rows=DATA + "/parts/idiolect_across/{system}.parquet",
    log:
        LOGS + "/transfer_idiolect/{system}.log",
    conda:
        environment("analysis")
    resources:
        mem_mb=scaled(3000, 2),
    params:
        testing=TESTING,
        code=code_of("transfer_idiolect"),
    shell:
        "{STEP} transfer_idiolect --model {input.model:q} --texts {input.texts:q}"
        " --scores {input.scores:q} --sides {input.sides:q} --trials {input.trials:q}"
        " --trained-on {wildcards.system} --testing {params.testing:q} --out {output.rows:q}"
        " 2> {log:q}"


rule look_up_sides:
    input:
        model=IDIOLECT,
        texts=lambda wildcards: [view_of(system, wildcards.view) for system in plan.transcripts],
        sides=SIDES,
    output:
        found=DATA + "/linkage/{system}/{view}.parquet",
    log:
        LOGS + "/look_up_sides/{system}/{view}.log",
    conda:
        environment("analysis")
    resources:
        mem_mb=scaled(3000, 2),
    params:
        systems=plan.transcripts,
        skip_turns=settings.trials.skip_turns,
        code=code_of("look_up_sides"),
    shell:
        "{STEP} look_up_sides --model {input.model:q} --texts {input.texts:q}"
        " --systems {params.systems} --sides {input.sides:q} --fitted-on {wildcards.system}"
        " --variant {wildcards.view} --skip-turns {params.skip_turns} --out {output.found:q}"
        " 2> {log:q}"


rule rate_linkage:
    input:
        found=expand(rules.look_up_sides.output.found, system=plan.transcripts, view=WORD_VIEWS),
    output:
        linkage=DATA + "/parts/linkage.parquet",
        exposed=DATA + "/parts/exposed_speakers.parquet",
    log:
        LOGS + "/rate_linkage.log",
    conda:
        environment("analysis")
    params:
        resampling=RESAMPLING,
        quotes=settings.report.quotes,
        code=code_of("rate_linkage"),
    shell:
        "{STEP} rate_linkage --found {input.found:q} --resampling {params.resampling:q}"
        " --quotes {params.quotes} --linkage {output.linkage:q} --exposed {output.exposed:q}"
        " 2> {log:q}"


rule screen_turns:
    input:
        model=PLAIN_IDIOLECT,
        examples=EXAMPLES,
        estimators=lambda wildcards: [
            source.estimators for source in quality.estimator_sources(wildcards.system)
        ],
        sides=SIDES,
        trials=TRIALS,
    output:
        rows=DATA + "/parts/screening/{system}.parquet",
    log:
        LOGS + "/screen_turns/{system}.log",
    conda:
        environment("analysis")
    resources:
        mem_mb=scaled(3000, 6),
    params:
        testing=TESTING,
        code=code_of("screen_turns"),
    shell:
        "{STEP} screen_turns --model {input.model:q} --examples {input.examples:q}"
        " --estimators {input.estimators:q} --sides {input.sides:q} --trials {input.trials:q}"
        " --system {wildcards.system} --testing {params.testing:q} --out {output.rows:q}"
        " 2> {log:q}"


if plan.has_idiolect:
    scored = rules.score_idiolect.output
    PARTS["calibration"] += expand(scored.calibration, system=plan.transcripts)
    PARTS["lr_curves"] += expand(scored.curves, system=plan.transcripts)
    PARTS["auc_by_words"] += expand(scored.lengths, system=plan.transcripts)
    PARTS["linkage"] += [rules.rate_linkage.output.linkage]
    PARTS["exposed_speakers"] += [rules.rate_linkage.output.exposed]
if plan.has_idiolect and plan.runs("generalization"):
    for table in ("probing", "generalization"):
        PARTS[table] += expand(rules.transfer_idiolect.output, system=plan.transcripts)
if plan.has_idiolect and plan.runs("quality"):
    PARTS["screening"] += expand(rules.screen_turns.output, system=quality.systems)
