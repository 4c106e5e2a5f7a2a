"""Join one system's features, add those that compare it with the others, and count its errors."""

from pathlib import Path

from talkprint.quality.examples import assemble, own_features
from talkprint.tables import TEXT, read_facts, read_table, read_tables, write_rows, write_table

COSTS = ("audio_seconds", "shared_cpu_seconds", "own_cpu_seconds")


def main(
    folder: Path,
    shards: int,
    tags: Path,
    transcript: Path,
    others: list[Path],
    reference: Path,
    calls: Path,
    system: str,
    is_aligner: bool,
    out: Path,
    cost: Path,
) -> None:
    files = [folder / f"{shard:05}.parquet" for shard in range(shards)]
    heard = read_table(transcript, [*TEXT, "start", "end"])
    examples = assemble(
        own_features(read_tables(files), read_table(tags)),
        heard,
        [read_table(other, TEXT) for other in others],
        read_table(reference, TEXT),
        read_table(calls),
        is_aligner,
    )
    write_table(examples, out)
    facts = [read_facts(file) for file in files]
    row = {"is_aligner": is_aligner, "turns": len(examples), "left_out": len(heard) - len(examples)}
    write_rows([row | {n: float(sum(f[n] for f in facts)) for n in COSTS}], cost, system=system)
