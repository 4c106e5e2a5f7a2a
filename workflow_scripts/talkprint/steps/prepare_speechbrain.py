"""Load a SpeechBrain model once where there is a network, so that jobs need none."""

from pathlib import Path

from talkprint.asr.speechbrain_ctc import SOURCE, open_model
from talkprint.hub import FetchedModel


def main(model: Path, record: Path) -> None:
    fetched, folder = FetchedModel.read(model), record.with_suffix("").absolute()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SOURCE).unlink(missing_ok=True)
    (folder / SOURCE).symlink_to(fetched.path.absolute())
    open_model(fetched.id, folder, "cpu", offline=False)
    fetched.model_copy(update={"path": folder}).write(record)
