from talkprint.engine.environments import environment_file
from talkprint.report.study import Study

STORED_TABLE = DATA + "/tables/{table}.parquet"


def study_summary(wildcards):
    """The report lists every setting, so it gets the defaults too."""
    return Study(
        settings=settings,
        device=plan.device,
        synthetic=plan.is_demo,
        experiments=plan.experiments,
        obstacles=plan.obstacles,
        left_out=plan.left_out,
        lacks_references=plan.lacks_references,
        estimates_on_vad_turns=any(
            call.unsettled and not call.has_reference for call in plan.calls
        ),
    ).model_dump(mode="json")


localrules:
    publish,


rule publish:
    input:
        parts=lambda wildcards: TABLES[wildcards.table],
    output:
        stored=STORED_TABLE,
        csv=CSV,
    log:
        LOGS + "/publish/{table}.log",
    wildcard_constraints:
        table=one_of(TABLES),
    params:
        **step("publish.main", synthetic=plan.is_demo, simulated=plan.simulated),
    run:
        # A process for each of the many tables would cost more than writing it.
        call_here(params, log)


rule report:
    input:
        tables=expand(STORED_TABLE, table=TABLES),
        calls=CALLS,
        models=[
            *map(record_of, plan.sources.values()),
            *([STANZA] if plan.downloads_stanza else []),
        ],
        environments=[environment_file(name) for name in plan.environments],
    output:
        page=REPORT,
        figures=directory(RESULTS + "/figures"),
    log:
        LOGS + "/report.log",
    params:
        **step("report.main", study=study_summary),
    shell:
        STEP
