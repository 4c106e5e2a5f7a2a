"""`talkprint quality`: estimate the quality of one transcript with a study's saved estimator."""

import argparse
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from talkprint.engine.single_step import provide_environments, run_step
from talkprint.errors import UserError, suggest
from talkprint.home import home, redirect_caches
from talkprint.pretrained.download import fetch
from talkprint.pretrained.networks import environment_for
from talkprint.pretrained.onnx_sessions import use_the_free_cores
from talkprint.pretrained.records import FetchedModel, ModelSource
from talkprint.quality.estimator import SystemEstimators
from talkprint.quality.examples import own_features
from talkprint.quality.files import Index, ModelUsed, estimator_file
from talkprint.quality.recording import read_recording
from talkprint.quality.review import choose_tau, pooled_wer, worst_first
from talkprint.quality.text_command import judge_texts
from talkprint.storage.tables import read_table, write_table
from talkprint.text.normalizers import NORMALIZERS


@dataclass(frozen=True)
class QualityReport:
    study: str
    system: str
    synthetic: bool
    tau: float | None
    estimated_wer: float | None
    turns: list[dict[str, Any]]  # worst first
    warning: str | None

    def as_json(self) -> str:
        return json.dumps(vars(self), indent=2)

    def as_text(self) -> str:
        def percent(value: float | None) -> str:
            return "–" if value is None else f"{value:.0%}"

        lines = [f"{'Start':>8} {'End':>8}  Label  P(good)  Expected WER  Text"]
        for turn in self.turns:
            text = " ".join(turn["text"].split()) or "(nothing)"
            lines.append(
                f"{turn['start']:8.2f} {turn['end']:8.2f}  {turn['label'] or '–':<5}  "
                f"{percent(turn['p_good']):>7}  {percent(turn['expected_wer']):>12}  "
                + (f"{turn['speaker']}: " if turn["speaker"] else "")
                + "".join(filter(str.isprintable, text))
                + (f"  [{turn['note']}]" if turn["note"] else "")
            )
        if self.tau is None:
            meaning = "The study had too few good or bad turns to learn labels from."
        else:
            meaning = f"Good means a WER of at most {self.tau:g}."
        study = f"{self.study} (synthetic calls)" if self.synthetic else self.study
        return "\n".join(lines) + (
            f"\n\nEstimated WER: {percent(self.estimated_wer)}. {meaning}\n"
            f"The estimator was trained on {self.system} in the study {study}. "
            "Expect less accuracy on other kinds of speech."
            + (f"\nWarning: {self.warning}" if self.warning else "")
        )


def judge(
    study: Path, audio: Path, transcript: Path, system: str | None = None, tau: float | None = None
) -> QualityReport:
    index = Index.of_study(study)
    if system is not None and system not in index.systems:
        raise UserError(f'--system "{system}" is not in {study}. {suggest(system, index.systems)}')
    system = index.closest(system)
    saved = SystemEstimators.read(estimator_file(study, system))
    if "alone" not in saved.estimators:
        raise UserError(
            f"{study} has no estimator for {system} ({saved.obstacle}). "
            "Give references for more calls, and run it again."
        )
    estimator = saved.estimators["alone"]
    tau = choose_tau(estimator, tau)
    turns = _describe(read_recording(audio.absolute(), transcript), index)
    predictions = estimator.predict(turns)
    pooled = pooled_wer(estimator, turns.with_columns(unit="side"), predictions, index.stand_in)
    speakers = dict(turns.select("side", "speaker").iter_rows())
    listed = worst_first(turns, estimator, predictions, tau).select(
        pl.col("side").replace_strict(speakers, return_dtype=pl.String).alias("speaker"),
        pl.exclude("call", "side", "tau"),
    )
    rows = listed.with_columns(pl.col("expected_wer", "p_good").round(4)).to_dicts()
    wer, warning = pooled["estimated_wer"], pooled["warning"]
    return QualityReport(index.study, system, index.synthetic, tau, wer, rows, warning)


def _fetched(used: ModelUsed) -> FetchedModel:
    """Return the very model that the estimator's features came from."""
    for revision in ("main", used.revision):
        source = ModelSource(id=used.id, revision=revision)
        if problem := source.problem():
            raise UserError(problem)
        model = fetch(source, home() / "models" / source.key / "files")
        if model.revision == used.revision:
            return model
    raise UserError(
        f"{used.id} has changed since the study ran. Restore it, or run the study again."
    )


def _describe(turns: pl.DataFrame, index: Index) -> pl.DataFrame:
    aligner, language_model = _fetched(index.aligner), _fetched(index.language_model)
    needed = {environment_for(model.id) for model in (aligner, language_model)}
    environment = "torch" if "torch" in needed else needed.pop()
    provide_environments([environment, "spacy"])
    use_the_free_cores()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        said, features, tags = (Path(scratch, name) for name in ("said", "features", "tags"))
        write_table(turns, said)
        tagging = pool.submit(run_step, "spacy", "tagging.tag_words", transcript=said, out=tags)
        run_step(
            environment,
            "quality_features.extract_recording_features",
            transcript=said,
            aligner=aligner,
            language_model=language_model,
            cache=Path(scratch, "cache"),
            out=features,
        )
        tagging.result()
        return own_features(read_table(features), read_table(tags))


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.description = (
        "Say which turns of a transcript are good, worst first, with an estimator that a finished "
        "study saved. With --text, judge several systems' transcripts by each other, which needs "
        "neither audio nor a study."
    )
    command.usage = (
        "%(prog)s --study DIR AUDIO TRANSCRIPT [--system NAME] [--tau TAU] [--json]\n"
        "       %(prog)s --text SYSTEM SYSTEM... [--study DIR] [--system NAME] [--tau TAU]\n"
        "                         [--normalizer NAME] [--language CODE] [--json]"
    )
    audio = command.add_argument("audio", type=Path, metavar="AUDIO", help="the recording")
    transcript = command.add_argument(
        "transcript",
        type=Path,
        metavar="TRANSCRIPT",
        help="plain text with a turn on each line, or any format that `wer` reads",
    )
    audio.required = transcript.required = False  # nargs="?" would forbid options between them
    command.add_argument("--study", type=Path, metavar="DIR", help="results/<study>")
    command.add_argument(
        "--text",
        type=Path,
        nargs="+",
        metavar="SYSTEM",
        help="a file or a folder for each system, as for `consensus`",
    )
    command.add_argument(
        "--system",
        metavar="NAME",
        help="the study's system that is most like this transcript's (default: the first that is "
        "not the aligner); with --text, the only system to list",
    )
    command.add_argument(
        "--tau",
        type=float,
        help="the highest WER that is good (default: the study's first, or 0.05)",
    )
    command.add_argument(
        "--normalizer",
        "--normaliser",
        type=str.lower,
        choices=NORMALIZERS,
        help="with --text, which words count as the same (default: the study's, or standard)",
    )
    command.add_argument("--language", metavar="CODE", help="with --text, such as de or zh")
    command.add_argument("--json", action="store_true", help="print JSON and nothing else")
    command.set_defaults(refuse=command.error)


def main(options: argparse.Namespace) -> str:
    if options.text:
        if options.audio:
            raise UserError(f"--text takes no audio. Put {options.audio} after it, or remove it.")
        judged = judge_texts(
            options.text,
            options.study,
            options.system,
            options.tau,
            options.normalizer,
            options.language,
        )
        return judged.as_json() if options.json else judged.as_text()
    if not (options.study and options.transcript):
        options.refuse("give --study DIR, AUDIO and TRANSCRIPT; or --text and several systems")
    if options.normalizer or options.language:
        options.refuse("--normalizer and --language go with --text")
    redirect_caches()
    found = judge(options.study, options.audio, options.transcript, options.system, options.tau)
    return found.as_json() if options.json else found.as_text()
