from snakemake.utils import min_version

from talkprint.engine import folder_names, startup, warm_start
from talkprint.engine.runner import DEMO_CONFIG, announce
from talkprint.planning.problems import missing_keys

min_version("9.27")

# A study's own file replaces the demo's, which Snakemake would otherwise merge into it.
if not workflow.overwrite_configfiles:

    configfile: str(DEMO_CONFIG)


plan = startup.start(workflow, config)


# What the stages share: helpers, the paths that join them, the list of result tables, and tidying.
include: "rules/common.smk"
include: "rules/paths.smk"
include: "rules/tables.smk"
include: "rules/tidying.smk"
# The stages. None uses a name from another, so their order does not matter.
include: "rules/fetch.smk"
include: "rules/corpus.smk"
include: "rules/crosstalk.smk"
include: "rules/voices.smk"
include: "rules/trials.smk"
include: "rules/transcribe.smk"
include: "rules/wer.smk"
include: "rules/speakers.smk"
include: "rules/consensus.smk"
include: "rules/few_references.smk"
include: "rules/masking.smk"
include: "rules/report.smk"
include: "rules/calls.smk"


# Every start parses the rules, so a study leaves out the larger stages that it has no use for.
for stage, is_used in {
    "segments": plan.segment_shards,
    "embedding": plan.runs("attribution"),
    "probing": plan.runs("attribution"),
    "generalization": plan.runs("attribution"),
    "quality": plan.runs("quality"),
    "idiolect": plan.has_idiolect or plan.splits_sides,
    "anonymize": plan.copies,
}.items():
    if is_used or startup.names_rules():

        include: f"rules/{stage}.smk"


rule all:
    default_target: True
    input:
        # Snakemake would not miss a result that is only an input to finished ones, so all are here.
        REPORT,
        RESULTS + "/figures",
        RESULTS + "/speakers.csv",
        expand(CSV, table=TABLES),
        expand([TRANSCRIPT, *EXPORTS], system=plan.originals),
        expand([TRANSCRIPT, SHARED_COPY], system=plan.copies),
        fitted_models(),
        call_pages(),


rule transcripts:
    input:
        expand([TRANSCRIPT, EXPORT], system=plan.originals),
        expand([TRANSCRIPT, SHARED_COPY], system=plan.copies),


onstart:
    if workflow.non_local_exec:
        folder_names.check_for_cluster([Path.cwd(), *workflow.overwrite_configfiles])
    else:
        warm_start.start_server(forks=not plan.is_tiny)
    remove_stale_tables()
    remove_stale_calls()
    remove_stale_copies()


onerror:
    for problem in missing_keys(plan):
        logger.error(f"talkprint: {problem}")


onsuccess:
    tidy_copies()
    if any(job.rule.name == "report" for job in workflow.dag.jobs):
        announce(Path(REPORT).resolve())
