# Make each anonymised copy, and measure it. Its attackers are fitted by the rules of attribution,
# to which a copy is one more transcript.

from talkprint.storage.files import fingerprint

ANNOTATIONS = DATA + "/annotations/{system}/{shard}.parquet"
SIMILARITY = DATA + "/similarity/{system}.parquet"
DRAFT = DATA + "/rewrites/{system}/draft.parquet"
PROPOSALS = DATA + "/rewrites/{system}/{shard}.parquet"
COPYING = {
    "settings": lambda wildcards: settings.systems[wildcards.system],
    "corpus": settings.corpus,
    "seed": settings.seed,
}
ATTACKING = {"testing": TESTING, "quotes": settings.report.quotes}


def original_of(wildcards):
    return TRANSCRIPT.format(system=plan.copies[wildcards.system])


def annotations_of(wildcards):
    return expand(ANNOTATIONS, system=plan.copies[wildcards.system], shard=plan.shards)


def copy_version(wildcards):
    lists = settings.systems[wildcards.system].input_files()
    return code_digest("anonymize.main"), fingerprint(lists)


def proposals_of(wildcards):
    shards = plan.shards if settings.systems[wildcards.system].rewriter else []
    return expand(PROPOSALS, system=wildcards.system, shard=shards)


def probes_of(wildcards):
    if not plan.runs("probing"):
        return {}
    return {
        "probes": PROBES.format(**wildcards),
        "probed": probe_inputs(wildcards.model, wildcards.system, "test"),
    }


rule annotate:
    input:
        transcript=TRANSCRIPT,
        pilot=SCOPE if settings.limit_calls else [],
    output:
        out=ANNOTATIONS,
    log:
        LOGS + "/annotate/{system}/{shard}.log",
    resources:
        mem_mb=scaled(2000, 10),
        runtime=lambda wildcards, attempt: (15 + settings.calls_per_job // 20) * attempt,
    params:
        **step("annotate.main", environment="spacy", shards=len(plan.shards)),
    shell:
        STEP


rule draft_copy:
    input:
        source=original_of,
        annotations=annotations_of,
        calls=CALLS,
        pilot=SCOPE if settings.limit_calls else [],
    output:
        out=DRAFT,
    log:
        LOGS + "/draft_copy/{system}.log",
    resources:
        mem_mb=scaled(2000, 60),
        runtime=scaled(15, 0.5),
    params:
        **step("anonymize.draft", copy_version, **COPYING),
    shell:
        STEP


rule rewrite_copy:
    input:
        draft=DRAFT,
        model=lambda wildcards: record_of(settings.systems[wildcards.system].rewriter_source),
    output:
        out=PROPOSALS,
    log:
        LOGS + "/rewrite_copy/{system}/{shard}.log",
    resources:
        gpu=GPUS,
        mem_mb=scaled(8000, 0),
        runtime=lambda wildcards, attempt: (30 + settings.calls_per_job) * attempt,
    params:
        **step("rewrite.main", environment="torch", device=plan.device, shards=len(plan.shards)),
    shell:
        STEP


rule anonymize:
    input:
        proposals=proposals_of,
        source=original_of,
        annotations=annotations_of,
        calls=CALLS,
        pilot=SCOPE if settings.limit_calls else [],
    output:
        transcript=TRANSCRIPT,
        folder=directory(SHARED_COPY),
        counts=part("copy_spans", "system"),
    log:
        LOGS + "/anonymize/{system}.log",
    wildcard_constraints:
        system=one_of(plan.copies),
    resources:
        mem_mb=scaled(2000, 60),
        runtime=scaled(15, 0.5),
    params:
        **step("anonymize.main", copy_version, **COPYING),
    shell:
        STEP


rule attack_with_idiolect:
    input:
        fitted=f"{RESULTS}/{idiolect.NAME}/{{system}}/{PLAIN}.json",
        links=expand(LINKS, view=PLAIN, allow_missing=True),
        scores=expand(SCORES, model=idiolect.NAME, allow_missing=True),
        trials=TRIALS,
        sides=SIDES,
    output:
        risk=part("idiolect_risk", "system"),
        exposed=part("idiolect_exposed", "system"),
        habits=part("copy_habits", "system"),
    log:
        LOGS + "/attack_with_idiolect/{system}.log",
    params:
        **step(
            "copy_measures.attack_with_idiolect",
            original=lambda wildcards: plan.copies.get(wildcards.system),
            **ATTACKING,
        ),
    shell:
        STEP


rule attack_with_vectors:
    input:
        unpack(probes_of),
        vectors=expand(VECTORS, view=PLAIN, split="test", allow_missing=True),
        trials=TRIALS,
        sides=SIDES,
    output:
        risk=part("copy_risk", "system", "model"),
        exposed=part("copy_exposed", "system", "model"),
    log:
        LOGS + "/attack_with_vectors/{system}/{model}.log",
    resources:
        mem_mb=scaled(2000, 60),
        runtime=scaled(30, 1),
    params:
        **step("copy_measures.attack_with_vectors", model=model_settings, **ATTACKING),
    shell:
        STEP


rule compare_sentences:
    input:
        source=original_of,
        rewritten=TRANSCRIPT,
        weights=[record_of(plan.sentence_model)] if plan.sentence_model else [],
    output:
        out=SIMILARITY,
    log:
        LOGS + "/compare_sentences/{system}.log",
    resources:
        mem_mb=scaled(4000, 20),
    params:
        **step(
            "similarity.main",
            environment=lambda wildcards: plan.environment_of_model(plan.sentence_slug),
            seed=settings.seed,
        ),
    shell:
        STEP


rule measure_usefulness:
    input:
        source=original_of,
        rewritten=TRANSCRIPT,
        annotations=annotations_of,
        calls=CALLS,
        similarity=SIMILARITY if plan.sentence_model else [],
    output:
        out=part("copy_usefulness", "system"),
    log:
        LOGS + "/measure_usefulness/{system}.log",
    resources:
        mem_mb=scaled(2000, 60),
        runtime=scaled(15, 0.5),
    params:
        **step(
            "copy_measures.measure_usefulness",
            resampling=RESAMPLING,
            moved=lambda wildcards: settings.systems[wildcards.system].even_turns,
        ),
    shell:
        STEP
