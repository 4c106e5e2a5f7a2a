rule score_wer:
    input:
        reference=lambda wildcards: view_of(REFERENCE, wildcards.view),
        hypothesis=lambda wildcards: view_of(wildcards.system, wildcards.view),
        scope=SCOPE,
    output:
        pooled=DATA + "/parts/wer/{system}/{view}.parquet",
        by_call=DATA + "/parts/wer_by_call/{system}/{view}.parquet",
    log:
        LOGS + "/score_wer/{system}/{view}.log",
    conda:
        environment("analysis")
    params:
        settings=as_json(settings.wer),
        resampling=RESAMPLING,
        code=code_of("score_wer"),
    shell:
        "{STEP} score_wer --reference {input.reference:q} --hypothesis {input.hypothesis:q}"
        " --scope {input.scope:q} --system {wildcards.system} --variant {wildcards.view}"
        " --resampling {params.resampling:q} --pooled {output.pooled:q}"
        " --settings {params.settings:q} --by-call {output.by_call:q} 2> {log:q}"


rule find_errors:
    input:
        reference=TURNS,
        hypothesis=TRANSCRIPT,
        scope=SCOPE,
        calls=CALLS,
        by_call=expand(rules.score_wer.output.by_call, view=PLAIN, allow_missing=True),
    output:
        errors=DATA + "/parts/errors/{system}.parquet",
        worst=DATA + "/parts/worst_turns/{system}.parquet",
        breakdown=DATA + "/parts/wer_breakdown/{system}.parquet",
        counts=DATA + "/counts/{system}.parquet",
    log:
        LOGS + "/find_errors/{system}.log",
    conda:
        environment("analysis")
    params:
        settings=as_json(settings.wer),
        quotes=settings.report.quotes,
        resampling=RESAMPLING,
        code=code_of("find_errors"),
    shell:
        "{STEP} find_errors --reference {input.reference:q} --hypothesis {input.hypothesis:q}"
        " --scope {input.scope:q} --calls {input.calls:q} --by-call {input.by_call:q}"
        " --system {wildcards.system} --settings {params.settings:q} --quotes {params.quotes}"
        " --resampling {params.resampling:q} --out {output.errors:q} --worst {output.worst:q}"
        " --breakdown {output.breakdown:q} --counts {output.counts:q} 2> {log:q}"


rule rank_systems:
    input:
        counts=expand(rules.find_errors.output.counts, system=plan.systems),
        segments=if_segmented(TRACKS),
    output:
        ranking=DATA + "/parts/ranking.parquet",
    log:
        LOGS + "/rank_systems.log",
    conda:
        environment("analysis")
    params:
        turn_times=as_json(
            dict.fromkeys(plan.listeners)
            | dict.fromkeys(plan.simulated, "reference")
            | dict.fromkeys([*plan.imported, *plan.services], "own")
        ),
        resampling=RESAMPLING,
        code=code_of("rank_systems"),
    shell:
        "{STEP} rank_systems --counts {input.counts:q} --segments {input.segments:q}"
        " --turn-times {params.turn_times:q} --resampling {params.resampling:q}"
        " --out {output.ranking:q} 2> {log:q}"


def wer_parts(output, views):
    return expand(rules.score_wer.output[output], system=plan.systems, view=views)


if plan.runs("wer"):
    PARTS["wer"] += wer_parts("pooled", PLAIN)
    PARTS["wer_by_call"] += wer_parts("by_call", PLAIN)
    PARTS["ranking"] += rules.rank_systems.output
    PARTS["wer_breakdown"] += expand(rules.find_errors.output.breakdown, system=plan.systems)
    if settings.report.quotes:
        PARTS["errors"] += expand(rules.find_errors.output.errors, system=plan.systems)
        PARTS["worst_turns"] += expand(rules.find_errors.output.worst, system=plan.systems)
