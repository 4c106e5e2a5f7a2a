"""Put the report together as one HTML file, and save its figures beside it."""

from importlib import import_module
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from talkprint.report import summary
from talkprint.report.blocks import Picture, Section
from talkprint.report.cells import counted
from talkprint.report.figures import drawing
from talkprint.report.inlining import ASSETS, SHARED_STYLES, figure_url, import_map
from talkprint.report.results import Results
from talkprint.report.sections import TOPICS
from talkprint.report.topic import Topic

OWN_ASSETS = ("report.css", "tables.css", "folding.js", "tables.js", "clips.js")
SHOWN_ROWS = 500  # of one table, so that the page's size has a bound


def render(results: Results, figures: Path) -> str:
    """Return the page, and write each of its figures to the folder `figures`."""

    def save_and_encode(picture: Picture) -> str:
        drawing.save(picture.figure, figures / picture.name)
        return figure_url(figures / f"{picture.name}.png")

    figures.mkdir(parents=True, exist_ok=True)
    templates = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["in_unit"] = results.in_unit
    topics: list[Topic] = [import_module(name).TOPIC for name in TOPICS]
    # The overviews come first, so that their clips are sure of room.
    overviews = [topic.overview(results) for topic in topics if topic.overview]
    with_sections = [(topic, _sections(topic, results)) for topic in topics]
    answers = summary.answers(with_sections, results)
    # A study of copies alone asks nothing about recognisers, and leads with the copies' tables.
    only_copies = bool(results.copies) and not results.systems
    leading = [s for topic, own in with_sections if topic.opening and only_copies for s in own]
    assets = [ASSETS / name for name in OWN_ASSETS] + [a for t in topics for a in t.assets]
    return templates.get_template("report.html").render(
        study=results.study,
        size=_study_size(results),
        calls_link=results.examples.link(),
        review_link=results.study.lacks_references and results.examples.link(review=True),
        openings=[(t.opening(results), shown) for t, shown in with_sections if t.opening],
        decision=summary.decision(with_sections, results),
        answers=answers,
        unanswered={} if only_copies else summary.unanswered(with_sections, results, answers),
        omissions=[text for t in topics if t.omissions for text in t.omissions(results)],
        overviews=overviews,
        leading=leading,
        sections=[s for t, own in with_sections if not (t.opening and only_copies) for s in own],
        save_and_encode=save_and_encode,
        shown_rows=SHOWN_ROWS,
        styles=_texts([*SHARED_STYLES, *assets], ".css"),
        scripts=_texts(assets, ".js"),
        import_map=import_map({}),
    )


def _sections(topic: Topic, results: Results) -> list[Section]:
    sections = (section(results) for section in topic.sections)
    return [section for section in sections if section.shown]


def _texts(files: list[Path], suffix: str) -> list[str]:
    return [file.read_text("utf-8") for file in dict.fromkeys(files) if file.suffix == suffix]


def _study_size(results: Results) -> str:
    amounts = {
        "call": results.calls["call"].n_unique(),
        "speaker": results.calls["speaker"].drop_nulls().n_unique(),
        "system": len(results.systems),
    }
    parts = [counted(amount, noun) for noun, amount in amounts.items() if amount]
    if copies := len(results.copies):
        parts.append(f"{copies} anonymised {'copy' if copies == 1 else 'copies'}")
    return " · ".join(parts)
