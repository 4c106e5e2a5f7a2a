IDIOLECT = f"{RESULTS}/{idiolect.NAME}" + "/{system}/{view}.json"
PLAIN_IDIOLECT = IDIOLECT.format(system="{system}", view=PLAIN)
IDIOLECT_SCORES = SCORES.format(system="{system}", model=idiolect.NAME)
ADAPTS, LENDER = settings.idiolect.adapt, plan.idiolect.lender
KEEPING_CROSSTALK = plan.idiolect.keeping_crosstalk


def drops_echoes(wildcards):
    return wildcards.system not in KEEPING_CROSSTALK


rule borrow_idiolect:
    input:
        model=lambda wildcards: plan.idiolect.borrowed(wildcards.system, wildcards.view),
    output:
        out=IDIOLECT,
    log:
        LOGS + "/borrow_idiolect/{system}/{view}.log",
    wildcard_constraints:
        system=one_of(plan.transcripts if LENDER else []),
    params:
        **step("idiolect.borrow_idiolect", study=LENDER and LENDER.resolve().name),
    shell:
        STEP


rule fit_idiolect:
    input:
        text=lambda wildcards: view_of(wildcards.system, wildcards.view),
        paired=lambda wildcards: [
            view_of(other, wildcards.view) for other in plan.idiolect.paired_with(wildcards.system)
        ],
        sides=SIDES,
    output:
        out=IDIOLECT,
    log:
        LOGS + "/fit_idiolect/{system}/{view}.log",
    wildcard_constraints:
        system=one_of([] if LENDER else plan.transcripts),
    priority: 1
    resources:
        mem_mb=scaled(3500, 10),
    params:
        **step(
            "idiolect.fit_idiolect",
            skip_turns=SKIP_TURNS,
            seed=settings.seed,
            synthetic=plan.is_demo,
            simulated=lambda wildcards: wildcards.system in plan.simulated,
            drops_echoes=drops_echoes,
        ),
    shell:
        STEP_KEEPING_MEMORY


rule score_idiolect:
    input:
        models=expand(IDIOLECT, view=WORD_VIEWS, allow_missing=True),
        texts=lambda wildcards: [view_of(wildcards.system, v) for v in views_of(wildcards.system)],
        trials=TRIALS,
        sides=SIDES,
    output:
        scores=IDIOLECT_SCORES,
        calibration=part("calibration", "system"),
        curves=part("lr_curves", "system"),
        lengths=part("auc_by_words", "system"),
    log:
        LOGS + "/score_idiolect/{system}.log",
    resources:
        mem_mb=scaled(3500, 4),
    params:
        **step("idiolect.score_idiolect", testing=TESTING, adapts=ADAPTS, drops_echoes=drops_echoes),
    shell:
        STEP_KEEPING_MEMORY


rule transfer_idiolect:
    input:
        model=PLAIN_IDIOLECT,
        texts=expand(TRANSCRIPT, system=plan.transcripts),
        scores=expand(IDIOLECT_SCORES, system=plan.transcripts),
        trials=TRIALS,
        sides=SIDES,
    output:
        out=part("idiolect_across", "system"),
    log:
        LOGS + "/transfer_idiolect/{system}.log",
    resources:
        mem_mb=scaled(3000, 2),
    params:
        **step(
            "idiolect.transfer_idiolect",
            trained_on=lambda wildcards: wildcards.system,
            testing=TESTING,
            adapts=ADAPTS,
            keeping_crosstalk=KEEPING_CROSSTALK,
        ),
    shell:
        STEP


rule look_up_sides:
    input:
        model=IDIOLECT,
        texts=lambda wildcards: [view_of(system, wildcards.view) for system in plan.transcripts],
        sides=SIDES,
    output:
        out=LINKS,
    log:
        LOGS + "/look_up_sides/{system}/{view}.log",
    resources:
        mem_mb=scaled(3000, 2),
    params:
        **step(
            "idiolect.look_up_sides",
            systems=plan.transcripts,
            fitted_on=lambda wildcards: wildcards.system,
            variant=lambda wildcards: wildcards.view,
            skip_turns=SKIP_TURNS,
            adapts=ADAPTS,
            keeping_crosstalk=KEEPING_CROSSTALK,
        ),
    shell:
        STEP


rule rate_linkage:
    input:
        found=expand(LINKS, system=plan.transcripts, view=WORD_VIEWS),
    output:
        linkage=part("linkage"),
        exposed=part("exposed_speakers"),
    log:
        LOGS + "/rate_linkage.log",
    params:
        **step("idiolect.rate_linkage", resampling=RESAMPLING, quotes=settings.report.quotes),
    shell:
        STEP


rule split_sides:
    input:
        text=TRANSCRIPT,
        model=PLAIN_IDIOLECT if LENDER else [],
    output:
        out=part("split_sides", "system"),
    log:
        LOGS + "/split_sides/{system}.log",
    resources:
        mem_mb=scaled(3000, 10),
    params:
        **step(
            "idiolect.split_sides", adapts=ADAPTS, resampling=RESAMPLING, drops_echoes=drops_echoes
        ),
    shell:
        STEP


rule screen_turns:
    input:
        model=PLAIN_IDIOLECT,
        examples=EXAMPLES,
        estimators=estimator_files,
        trials=TRIALS,
        sides=SIDES,
    output:
        out=part("screening", "system"),
    log:
        LOGS + "/screen_turns/{system}.log",
    resources:
        mem_mb=scaled(3000, 6),
    params:
        **step("idiolect.screen_turns", testing=TESTING, adapts=ADAPTS),
    shell:
        STEP
