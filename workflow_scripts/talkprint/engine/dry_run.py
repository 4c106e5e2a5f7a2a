"""List a large study's jobs in a dry run, without their resources.

Snakemake takes longer to work those out than to plan the study, and most depend on the sizes of
files that do not exist yet.
"""

from collections.abc import Iterator
from logging import LogRecord
from typing import Any

from snakemake.logging import logger
from snakemake.settings.types import Quietness
from snakemake_interface_logger_plugins.common import LogEvent

MANY_SHARDS = 300  # of all systems together


def shorten_if_large(workflow: Any, shards: int) -> None:
    output = workflow.output_settings
    if shards <= MANY_SHARDS or output.quiet or output.verbose or output.printshellcmds:
        return
    output.quiet = {Quietness.RULES, Quietness.PROGRESS}  # so Snakemake stops at the job counts

    def put_jobs_before_counts(record: LogRecord) -> bool:
        if getattr(record, "event", None) == LogEvent.RUN_INFO:
            note = "This was a dry run. Add --printshellcmds for each job's resources and command."
            record.msg = "\n".join([*_job_lines(workflow.dag), record.msg, note])
        return True

    logger.addFilter(put_jobs_before_counts)


def _job_lines(dag: Any) -> Iterator[str]:
    for job in sorted(dag.needrun_jobs(), key=dag.jobid):
        facts = {name: ", ".join(getattr(job, name)) for name in ("input", "output", "log")}
        facts |= {"jobid": str(dag.jobid(job)), "reason": str(dag.reason(job))}
        facts["wildcards"] = ", ".join(f"{name}={value}" for name, value in job.wildcards.items())
        yield f"rule {job.rule.name}:"
        yield from (f"    {name}: {text}" for name, text in facts.items() if text)
        yield ""
