from talkprint.corpus.importers.demo import voices

DEMO = DATA + "/demo"


rule speak_demo:
    input:
        voices=record_of(voices.SOURCE),
    output:
        out=directory(DEMO),
    log:
        LOGS + "/speak_demo.log",
    threads: 2
    params:
        **step("speak_demo.main", environment="piper"),
    shell:
        STEP


rule import_corpus:
    input:
        DEMO if plan.is_demo else [],
    output:
        calls=CALLS,
        turns=TURNS,
        speakers=RESULTS + "/speakers.csv",
        repairs=part("repairs"),
    log:
        LOGS + "/import_corpus.log",
    threads: 4 if settings.corpus.run_commands else 1
    resources:
        mem_mb=lambda wildcards, attempt: (2000 + len(plan.calls) // 5) * attempt,
        runtime=lambda wildcards, attempt: (15 + len(plan.calls) // 100) * attempt,
    params:
        **step(
            "corpus.import_corpus",
            plan.corpus_version,
            corpus=settings.corpus.model_copy(update={"path": Path(DEMO)} if plan.is_demo else {}),
            splits=settings.splits,
            seed=settings.seed,
            benchmark=plan.is_benchmark,
        ),
    shell:
        STEP
