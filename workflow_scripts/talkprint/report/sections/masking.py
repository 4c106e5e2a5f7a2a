"""Error rates and attribution when content words or style words are masked."""

from collections.abc import Iterator

from talkprint.report.blocks import Line, Section, Table
from talkprint.report.cells import AUC, RATE, estimate, in_words, number
from talkprint.report.needs import needs
from talkprint.report.results import VARIANTS, Results, model_name
from talkprint.report.topic import Topic
from talkprint.report.trial_tables import by_model, each_system, is_above_chance, verdict
from talkprint.storage.tables import Row
from talkprint.text.masking import MASK_CONTENT


def section(results: Results) -> Section:
    masked = each_system(results, variant=MASK_CONTENT)
    caption = "Change in AUC when content words are masked (as in the paper's Tables 4 and 9)."
    masked_auc = "AUC with content masked."
    tagger = results.study.settings.tagger.replace("spacy", "spaCy").replace("stanza", "Stanza")
    return Section(
        "Content and style",
        f"Content words are nouns, main verbs, adjectives and adverbs, as tagged by {tagger}. All "
        "others are style words. Masking replaces each word of one class with a placeholder.",
        [
            _error_rates(results),
            by_model(results, caption, "attribution", masked, "change"),
            by_model(results, masked_auc, "attribution", masked, "auc", folded=True),
        ],
    )


def _error_rates(results: Results) -> Table:
    variants = VARIANTS if results.rows("wer") else {}

    def line(row: Row) -> Line:
        rates = (results.row("wer", system=row["system"], variant=v) for v in variants)
        cells = (estimate(rate, "cpwer", RATE) for rate in rates)
        share = estimate(row, "content_share", RATE)
        return [results.name(row["system"]), *cells, share, number(row["calls"])]

    caption = (
        "cpWER with one class of words masked in both reference and hypothesis (as in the paper's "
        "Table 3). With content masked, the remaining errors are mostly in style words."
    )
    if (normalizer := results.study.settings.wer.normalizer) != "paper":
        caption += (
            f" The unmasked rate uses the {normalizer} normaliser, but the masked rates use paper, "
            "so they also count differences of formatting."
        )
    return Table(
        caption if variants else "The share of content words in each transcript.",
        "content_share",
        ["System", *variants.values(), "Share of content words", "Calls"],
        [line(row) for row in results.in_system_order("content_share")],
    )


def answer(results: Results) -> Iterator[str]:
    where = {"system": results.baseline, "difficulty": results.headline_difficulty}
    if not (rows := results.rows("attribution", "change", variant=MASK_CONTENT, **where)):
        return
    best = max(rows, key=lambda row: row["auc"])
    finding = "There is no evidence that style alone is enough."
    if is_above_chance(best):
        finding = "How they speak is enough, whatever they speak about."
    yield (
        f"{verdict(best, finding)} With nouns, main verbs, adjectives and adverbs hidden, "
        f"{model_name(best['model'])} picks the same-speaker pair {best['auc']:.0%} of the time, "
        f"against {best['auc'] - best['change']:.0%} with them."
    )
    changes = "; ".join(
        f"from {row['auc'] - row['change']:.3f} to {in_words(row, 'auc', AUC)} for "
        f"{model_name(row['model'])}"
        for row in rows
    )
    yield f"On {results.headline_difficulty} trials, hiding them changes the AUC {changes}."


QUESTION = "What gives a speaker away?"
TOPIC = Topic([section], {QUESTION: answer}, needs={QUESTION: needs("attribution", "masking")})
