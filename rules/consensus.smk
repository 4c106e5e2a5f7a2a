# Both rules are joins: the systems' weights are learnt from all calls together.

VOTING = {"normalizer": settings.wer.normalizer, "language": settings.language}


rule combine:
    input:
        sources=lambda wildcards: expand(TRANSCRIPT, system=plan.reads(wildcards.system)),
        scope=SCOPE,
    output:
        transcript=TRANSCRIPT,
    log:
        LOGS + "/combine/{system}.log",
    wildcard_constraints:
        system=one_of(plan.made_by("combine")),
    resources:
        mem_mb=scaled(3000, 20),
        runtime=scaled(15, 1),
    params:
        **step(
            "consensus.combine_systems",
            splits=lambda wildcards: settings.systems[wildcards.system].splits,
            **VOTING,
        ),
    shell:
        STEP


rule rank_by_consensus:
    input:
        sources=expand(TRANSCRIPT, system=plan.voters),
    output:
        ranking=part("consensus"),
        disagreements=part("disagreements"),
    log:
        LOGS + "/rank_by_consensus.log",
    resources:
        mem_mb=scaled(3000, 20),
        runtime=scaled(15, 1),
    params:
        **step("consensus.rank_by_consensus", resampling=RESAMPLING, **VOTING),
    shell:
        STEP
