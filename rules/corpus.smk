from talkprint.corpus.demo import voices
from talkprint.files import fingerprint

DEMO = DATA + "/demo"
corpus = settings.corpus.model_copy(update={"path": Path(DEMO)} if plan.is_demo else {})


rule speak_demo:
    input:
        voices=record_of(voices.SOURCE),
    output:
        folder=directory(DEMO),
    log:
        LOGS + "/speak_demo.log",
    conda:
        environment("piper")
    threads: 2
    params:
        code=code_of("speak_demo"),
    shell:
        "{STEP} speak_demo --voices {input.voices:q} --out {output.folder:q} 2> {log:q}"


rule import_corpus:
    input:
        [DEMO] * plan.is_demo,
    output:
        calls=DATA + "/calls.parquet",
        turns=view_of(REFERENCE, PLAIN),
    log:
        LOGS + "/import_corpus.log",
    conda:
        environment("analysis")
    resources:
        mem_mb=lambda wildcards, attempt: (2000 + len(plan.calls)) * attempt,
    params:
        corpus=as_json(corpus),
        splits=as_json(settings.splits),
        seed=settings.seed,
        version=plan.corpus_version,
    shell:
        "{STEP} import_corpus --corpus {params.corpus:q} --splits {params.splits:q}"
        " --seed {params.seed} --calls {output.calls:q} --turns {output.turns:q} 2> {log:q}"


CALLS, TURNS = rules.import_corpus.output


rule make_trials:
    input:
        calls=CALLS,
        turns=TURNS,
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
        " --rules {params.rules:q} --seed {params.seed} --sides {output.sides:q}"
        " --trials {output.trials:q} --named {output.named:q} 2> {log:q}"


SIDES, TRIALS = rules.make_trials.output.sides, rules.make_trials.output.trials
if plan.runs("attribution"):
    PARTS["trials"] += [rules.make_trials.output.named]


rule select_calls:
    input:
        calls=CALLS,
        sides=[] if plan.needs_every_call else SIDES,
        trials=[] if plan.needs_every_call else TRIALS,
    output:
        scope=DATA + "/scope.parquet",
    log:
        LOGS + "/select_calls.log",
    conda:
        environment("analysis")
    params:
        trains=plan.needs_every_call or plan.trains,
        everything=plan.runs("quality"),
        code=code_of("select_calls"),
    shell:
        "{STEP} select_calls --calls {input.calls:q} --sides {input.sides:q}"
        " --trials {input.trials:q} --trains {params.trains} --everything {params.everything}"
        " --out {output.scope:q} 2> {log:q}"


SCOPE = rules.select_calls.output.scope
