"""Find the terms that matter in the reference, and count each system's errors on them."""

from functools import cache, partial
from itertools import chain
from pathlib import Path

import polars as pl

from talkprint.stats import Resampling
from talkprint.steps.wer import sampled_calls, scored_pairs
from talkprint.storage.tables import Row, read_table, read_turns, write_rows
from talkprint.text.languages import unit_of
from talkprint.text.normalizers import normalizer_for
from talkprint.wer.pairing import calls_of
from talkprint.wer.term_finders import EnglishRules, Finder, ListedTerms, TaggedTerms
from talkprint.wer.terms import TermErrors


def score_terms(
    reference: Path,
    hypothesis: Path,
    scope: Path,
    system: str,
    normalizer: str,
    resampling: Resampling,
    classes: Path,
    terms: Path,
    examples: Path,
    listed: Path | None = None,
    entities: Path | None = None,
    sample: Path | None = None,
    language: str | None = None,
) -> None:
    """Count one system's errors on the listed terms, the corpus's tags and the tagger's."""
    label = f"terms of {system}"

    def errors_in(calls: Path, name: str, finders: list[Finder]) -> TermErrors:
        scored = calls_of(pairs_in(calls), label, name, language=language)
        return TermErrors(scored, finders, resampling, language)

    pairs_in, unit = (
        cache(partial(scored_pairs, reference, hypothesis)),
        {"unit": unit_of(language)},
    )
    found: list[tuple[TermErrors, Row]] = []  # with the further columns of their classes
    if listed:
        listed_terms = ListedTerms(listed, normalizer_for(normalizer, language))
        found.append((errors_in(scope, normalizer, [listed_terms]), unit))
    turns = read_turns(reference, "entities")
    if tagged := _tagged(turns, entities, language):
        # A corpus's own tags cost nothing, so they are scored in all calls.
        if sample and "entities" not in turns and (size := sampled_calls(sample)):
            found.append((errors_in(sample, "standard", tagged), unit | {"sampled_calls": size}))
        else:
            found.append((errors_in(scope, "standard", tagged), unit))
    write_rows((row | more for f, more in found for row in f.by_class()), classes, system=system)
    write_rows(chain(*(f.by_term() for f, _ in found)), terms, system=system)
    write_rows(chain(*(f.examples() for f, _ in found)), examples, system=system)


def _tagged(turns: pl.DataFrame, entities: Path | None, language: str | None) -> list[Finder]:
    """Prefer the corpus's own tags to the tagger's. Negations are sought in either case."""
    normalize, has_tags = normalizer_for("standard", language), "entities" in turns
    finders: list[Finder] = [TaggedTerms("corpus", turns, normalize)] if has_tags else []
    if entities:
        finders += [TaggedTerms("tagger", read_table(entities), normalize)]
        finders += [EnglishRules(numbers=not has_tags)]
    return finders
