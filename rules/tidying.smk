# Remove what an earlier config left among the results.

import shutil


def remove_stale_tables():
    """A table that the study no longer makes must not pass for a current one."""
    for stored in Path(DATA, "tables").glob("*.parquet"):
        if stored.stem not in TABLES:
            Path(CSV.format(table=stored.stem)).unlink(missing_ok=True)
            stored.unlink()


def remove_stale_copies():
    """All that is in the folder must be safe to send, as the config now has it."""
    for folder in Path(RESULTS, SHARE_FOLDER).glob("*"):
        if folder.name not in plan.copies and Path(TRANSCRIPT.format(system=folder.name)).exists():
            shutil.rmtree(folder)


def tidy_copies():
    """Snakemake leaves a file of its own in each folder that a job makes."""
    for copy in plan.copies:
        Path(SHARED_COPY.format(system=copy), ".snakemake_timestamp").unlink(missing_ok=True)
