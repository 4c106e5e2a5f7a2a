"""How identifiable the corpus is: how often a search by text finds the right speaker."""

from collections.abc import Iterator

from talkprint.attribution.idiolect import OTHER_CALLS, OWN_ORIGINAL
from talkprint.report.blocks import Line, Link, Section, Table, grouped
from talkprint.report.cells import RATE, Cell, counted, estimate, in_words, number
from talkprint.report.needs import needs
from talkprint.report.results import VARIANTS, Results
from talkprint.report.topic import Topic
from talkprint.storage.tables import PLAIN, Row
from talkprint.text.masking import MASK_CONTENT

CAVEAT = "Voices were not tested, only words, and a better model may identify more speakers."
SPLIT_CAVEAT = (
    "This is not a search across calls. The halves share a topic, which makes it easier. But each "
    "has half the words, and finding the same speaker in another call counts as a miss, so it "
    "tends to understate the risk."
)
RATES = ["Top 1", "Top 1 by chance", "Top 5"]


def section(results: Results) -> Section:
    across = (
        "The same search from one transcript into another, as from an anonymised copy into the "
        "original. A model was fitted on each of the two, and the stronger one is shown."
    )
    originals = (
        "How often a side is matched with its own original in another transcript, with every call "
        "in the pool. idiolect ignores most content words, so a plain text search would find more."
    )
    return Section(
        "How identifiable is the corpus?",
        "idiolect takes each test side as a query, and ranks the test sides of other calls (the "
        "pool) by similarity. Top 1 is how often the best match has the same speaker, and top 5 "
        "how often one of the best five has. A speaker with only one call cannot be found, and is "
        f"not counted. A larger pool hides people better. {CAVEAT}",
        [
            _rates(results, "How often the speaker is identified.", OTHER_CALLS, across=False),
            _rates(results, across, OTHER_CALLS, across=True),
            _rates(results, originals, OWN_ORIGINAL, across=True),
            _exposed_speakers(results),
        ],
    )


def _rates(results: Results, caption: str, match: str, across: bool) -> Table:
    """Return the searches across two transcripts, or else those within one."""
    names = {"tested_on": "Query from", "enrolled_on": "Pool from", "fitted_on": "Model fitted on"}
    if not across:
        names = {"tested_on": "Transcript"}

    def line(row: Row) -> Line:
        cells: Line = [results.name(row[column]) for column in names]
        for top in ("top1", "top5"):
            cells += [estimate(row, top, RATE), number(row[f"chance_{top}"], RATE)]
        pool = Cell(f"{row['pool']:,}", counted(row["pool_speakers"], "speaker"))
        return [*cells, pool, Cell(f"{row['sides']:,}", counted(row["speakers"], "speaker"))]

    found = results.rows("linkage", match=match, headline=True)
    rows = [row for row in found if across == (row["enrolled_on"] != row["tested_on"])]
    lines = {name: [line(r) for r in rows if r["variant"] == v] for v, name in VARIANTS.items()}
    header = ["Text", *names.values(), *RATES, "Top 5 by chance", "Sides in pool", "Queries"]
    return Table(caption, "linkage", header, grouped(lines), folded=across)


def _exposed_speakers(results: Results) -> Table:
    def lines(system: str) -> Iterator[Line]:
        for row in results.rows("exposed_speakers", system=system, variant=PLAIN):
            rates = (number(row[column], ".0%") for column in ("top1", "chance_top1", "top5"))
            speaker = Link(row["speaker"], results.examples.link(speaker=row["speaker"]))
            yield [speaker, *rates, number(row["sides"])]

    return Table(
        "The speakers who are identified most often in the unmasked text. They are ranked by how "
        "far top 1 exceeds chance, with a discount for those who have few sides.",
        "exposed_speakers",
        ["Transcript", "Speaker", *RATES, "Sides"],
        grouped({results.name(system): lines(system) for system in results.transcripts}),
        folded=True,
    )


def split_sides(results: Results) -> Section:
    def line(row: Row) -> Line:
        cells: Line = [results.name(row["system"]), estimate(row, "auc", ".3f")]
        for top in ("top1", "top5"):
            cells += [estimate(row, top, RATE), number(row[f"chance_{top}"], RATE)]
        return [*cells, number(row["words"]), number(row["sides"])]

    header = ["Transcript", "AUC", *RATES, "Top 5 by chance", "Words in a half", "Sides"]
    lines = [line(row) for row in results.in_system_order("split_sides")]
    model = "The model was learnt from the halves, without knowing which belong together."
    if lender := results.study.settings.idiolect.train_study:
        model = f"The model was borrowed from the study {lender.name}."
    return Section(
        "Identifiability without speaker labels",
        "idiolect splits each side in two, and searches for the first half among the second halves "
        "of its own side and of other calls. The area under the curve (AUC) is how often its own "
        f"second half beats another, and 0.5 is a guess. {model} {SPLIT_CAVEAT}",
        [Table("How often a side's other half is found.", "split_sides", header, lines)],
    )


def _split_answer(results: Results) -> Iterator[str]:
    if row := results.row("split_sides", system=results.baseline):
        yield (
            "Too few speakers are known across calls, so this is an estimate from split sides. "
            "Each speaker's words in a call were cut in two. The first half picked out the second, "
            f"among {row['pool']:,} candidates, {in_words(row, 'top1', '.0%')} of the time, where "
            f"a guess gets {row['chance_top1']:.1%}. Speakers who take part in several calls may "
            "be found much more often."
        )
        yield f"{SPLIT_CAVEAT} {CAVEAT}"


def answer(results: Results) -> Iterator[str]:
    where = {"enrolled_on": results.baseline, "tested_on": results.baseline, "match": OTHER_CALLS}
    if not (row := results.row("linkage", variant=PLAIN, **where)):
        yield from _split_answer(results)
        return
    yield (
        f"A search by words alone, among {counted(row['pool_speakers'], 'speaker')}, puts the "
        f"right one first {in_words(row, 'top1', RATE)} of the time, in "
        f"{counted(row['sides'], 'trial')}. A guess gets {row['chance_top1']:{RATE}}. {CAVEAT}"
    )
    yield (
        f"In each trial, a side of the {results.baseline} transcripts was "
        f"compared with {counted(row['pool'], 'side')} of other calls, of which about "
        f"{row['chance_top1'] * row['pool']:.0f} had the same speaker."
    )
    if masked := results.row("linkage", variant=MASK_CONTENT, **where):
        yield f"With content words masked, the rate is {in_words(masked, 'top1', RATE)}."


QUESTION = "How identifiable is this corpus?"
NEED = needs(
    "attribution",
    otherwise="It needs the model idiolect, and enough speakers who each take part in several "
    "calls.",
)
TOPIC = Topic([section, split_sides], {QUESTION: answer}, needs={QUESTION: NEED})
