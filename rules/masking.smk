from talkprint.text.floors import FLOORS_VIEW
from talkprint.text.masking import MASK_CONTENT, MASK_STYLE


def tagger_model(wildcards):
    if plan.downloads_stanza:
        return rules.fetch_stanza.output
    return record_of(plan.tagger_source) if plan.tagger_source else []


rule mask:
    input:
        transcript=TRANSCRIPT,
        scope=SCOPE,
        model=tagger_model,
    output:
        content=view_of("{system}", MASK_CONTENT),
        style=view_of("{system}", MASK_STYLE),
    log:
        LOGS + "/mask/{system}.log",
    priority: 1
    conda:
        environment(plan.tagger_environment)
    resources:
        mem_mb=scaled(3000, 60),
        runtime=scaled(15, 15 if settings.tagger == "stanza" else 2),
    params:
        tagger=settings.tagger,
        code=code_of("mask"),
    shell:
        "{STEP} mask --transcript {input.transcript:q} --scope {input.scope:q}"
        " --tagger {params.tagger} --model {input.model:q} --content {output.content:q}"
        " --style {output.style:q} 2> {log:q}"


rule count_content:
    input:
        content=rules.mask.output.content,
        style=rules.mask.output.style,
        scope=SCOPE,
    output:
        share=DATA + "/parts/content_share/{system}.parquet",
    log:
        LOGS + "/count_content/{system}.log",
    conda:
        environment("analysis")
    params:
        resampling=RESAMPLING,
        code=code_of("count_content"),
    shell:
        "{STEP} count_content --content {input.content:q} --style {input.style:q}"
        " --scope {input.scope:q} --system {wildcards.system} --resampling {params.resampling:q}"
        " --out {output.share:q} 2> {log:q}"


rule make_floors:
    input:
        reference=TURNS,
        sides=SIDES,
    output:
        view=view_of(REFERENCE, FLOORS_VIEW),
        table=DATA + "/parts/floors.parquet",
    log:
        LOGS + "/make_floors.log",
    conda:
        environment("analysis")
    resources:
        mem_mb=scaled(2000, 200),
    params:
        floors=as_json(settings.floors),
        skip_turns=settings.trials.skip_turns,
        resampling=RESAMPLING,
        code=code_of("make_floors"),
    shell:
        "{STEP} make_floors --reference {input.reference:q} --sides {input.sides:q}"
        " --floors {params.floors:q} --skip-turns {params.skip_turns}"
        " --resampling {params.resampling:q} --view {output.view:q} --table {output.table:q}"
        " 2> {log:q}"


if plan.runs("masking"):
    PARTS["content_share"] += expand(rules.count_content.output, system=plan.transcripts)
if plan.runs("masking", "wer"):
    PARTS["wer"] += wer_parts("pooled", [MASK_CONTENT, MASK_STYLE])
    PARTS["wer_by_call"] += wer_parts("by_call", [MASK_CONTENT, MASK_STYLE])
if plan.runs("floors"):
    PARTS["floors"] += [rules.make_floors.output.table]
