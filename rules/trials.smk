rule make_trials:
    input:
        calls=CALLS,
        turns=TURNS,
        segments=if_segmented(SEGMENTS),
    output:
        sides=DATA + "/sides.parquet",
        trials=DATA + "/trials.parquet",
        named=DATA + "/parts/trials.parquet",
    log:
        LOGS + "/make_trials.log",
    conda:
        environment("analysis")
    params:
        rules=as_json(settings.trials),
        seed=settings.seed,
        file=fingerprint(filter(None, [settings.trials.file])),
        code=code_of("make_trials"),
    shell:
        "{STEP} make_trials --calls {input.calls:q} --turns {input.turns:q}"
        " --segments {input.segments:q}"
        " --rules {params.rules:q} --seed {params.seed} --sides {output.sides:q}"
        " --trials {output.trials:q} --named {output.named:q} 2> {log:q}"


USES_TRIALS = plan.runs("attribution") and (settings.limit_calls or not plan.needs_every_call)


rule select_calls:
    input:
        calls=CALLS,
        turns=TURNS,
        sides=rules.make_trials.output.sides if USES_TRIALS else [],
        trials=rules.make_trials.output.trials if USES_TRIALS else [],
    output:
        scope=DATA + "/scope.parquet",
    log:
        LOGS + "/select_calls.log",
    conda:
        environment("analysis")
    params:
        needs=as_json(plan.needs),
        code=code_of("select_calls"),
    shell:
        "{STEP} select_calls --calls {input.calls:q} --turns {input.turns:q}"
        " --sides {input.sides:q} --trials {input.trials:q} --needs {params.needs:q}"
        " --out {output.scope:q} 2> {log:q}"


SCOPE = rules.select_calls.output.scope


rule limit_trials:
    input:
        sides=rules.make_trials.output.sides,
        trials=rules.make_trials.output.trials,
        scope=SCOPE,
    output:
        sides=DATA + "/pilot/sides.parquet",
        trials=DATA + "/pilot/trials.parquet",
        named=DATA + "/pilot/named_trials.parquet",
    log:
        LOGS + "/limit_trials.log",
    conda:
        environment("analysis")
    params:
        code=code_of("limit_trials"),
    shell:
        "{STEP} limit_trials --all-sides {input.sides:q} --all-trials {input.trials:q}"
        " --scope {input.scope:q} --sides {output.sides:q} --trials {output.trials:q}"
        " --named {output.named:q} 2> {log:q}"


chosen = (rules.limit_trials if settings.limit_calls else rules.make_trials).output
SIDES, TRIALS = chosen.sides, chosen.trials
if plan.runs("attribution"):
    PARTS["trials"] += [chosen.named]
