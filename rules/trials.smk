from talkprint.storage.files import fingerprint

ALL_SIDES, ALL_TRIALS = DATA + "/sides.parquet", DATA + "/trials.parquet"
SCOPE_USES_TRIALS = plan.runs("attribution") and (settings.limit_calls or not plan.needs_every_call)


def trials_version(wildcards):
    return code_digest("corpus.make_trials"), fingerprint(filter(None, [settings.trials.file]))


rule make_trials:
    input:
        calls=CALLS,
        turns=TURNS,
        segments=if_segmented(SEGMENTS),
    output:
        sides=ALL_SIDES,
        trials=ALL_TRIALS,
        named=part("trials"),
    log:
        LOGS + "/make_trials.log",
    params:
        **step("corpus.make_trials", trials_version, rules=settings.trials, seed=settings.seed),
    shell:
        STEP


rule select_calls:
    input:
        calls=CALLS,
        turns=TURNS,
        sides=ALL_SIDES if SCOPE_USES_TRIALS else [],
        trials=ALL_TRIALS if SCOPE_USES_TRIALS else [],
    output:
        out=SCOPE,
    log:
        LOGS + "/select_calls.log",
    params:
        **step("corpus.select_calls", needs=plan.needs),
    shell:
        STEP


rule limit_trials:
    input:
        all_sides=ALL_SIDES,
        all_trials=ALL_TRIALS,
        scope=SCOPE,
    output:
        sides=DATA + "/pilot/sides.parquet",
        trials=DATA + "/pilot/trials.parquet",
        named=part("pilot_trials"),
    log:
        LOGS + "/limit_trials.log",
    params:
        **step("corpus.limit_trials"),
    shell:
        STEP
