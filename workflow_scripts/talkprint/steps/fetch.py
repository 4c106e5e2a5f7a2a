"""Download pretrained models, and prepare them for use."""

from pathlib import Path

from talkprint.errors import UserError, full_disk
from talkprint.pretrained.records import FetchedModel, ModelSource, make_folder
from talkprint.storage.locks import locked
from talkprint.text.taggers import STANZA_PROCESSORS


def fetch_model(source: ModelSource, folder: Path, record: Path) -> None:
    """Download a pretrained model, and record where it is and at which revision."""
    from talkprint.pretrained.download import fetch

    fetch(source, folder).write(record)


def fetch_stanza(language: str, folder: Path, record: Path) -> None:
    """Download Stanza's tagger for a language."""
    import stanza

    from talkprint.pretrained.download import retrying

    def download(into: Path) -> None:
        retrying(stanza.download)(language, model_dir=str(into), processors=STANZA_PROCESSORS)

    try:
        make_folder(folder, download)
    except Exception as error:
        raise UserError(
            f"Could not download Stanza's model for {language} ({error}). Check the network, "
            "point tagger_model at a copy, or set tagger: spacy."
        ) from None
    FetchedModel(id=f"stanza/{language}", revision=stanza.__resources_version__, path=folder).write(
        record
    )


def convert_whisper(model: Path, folder: Path, record: Path) -> None:
    """Convert a Hugging Face Whisper model for CTranslate2."""
    original = FetchedModel.read(model)

    def convert(into: Path) -> None:
        from talkprint.asr.backends.whisper import conversion

        conversion.convert(original.path, into)

    try:
        make_folder(folder, convert)
    except (OSError, ValueError) as error:
        raise UserError(
            full_disk(error)
            or f"{original.id} could not be converted ({error}). The whisper backend takes a "
            "model like openai/whisper-base; for a CTC model use backend: transformers."
        ) from None
    original.model_copy(update={"path": folder}).write(record)


def prepare_speechbrain(model: Path, folder: Path, record: Path) -> None:
    """Load a SpeechBrain model once where there is a network, so that jobs need none."""
    from talkprint.asr.backends.speechbrain.decoder import SOURCE, open_model
    from talkprint.pretrained.download import retrying

    fetched, finished = FetchedModel.read(model), folder.with_suffix(".json")
    with locked(folder):  # SpeechBrain stores absolute paths, so it cannot fill a scratch folder
        if not (finished.exists() and folder.is_dir()):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / SOURCE).unlink(missing_ok=True)
            (folder / SOURCE).symlink_to(fetched.path.absolute())
            retrying(open_model)(fetched.id, folder, "cpu", offline=False)
            fetched.write(finished)
    fetched.model_copy(update={"path": folder}).write(record)
