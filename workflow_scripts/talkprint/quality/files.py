"""Where a study saves its quality estimators, and their index. Planning needs no more of them."""

from pathlib import Path
from typing import Self

from talkprint.errors import UserError
from talkprint.pretrained.records import FetchedModel
from talkprint.storage.fitted_models import Saved, Stored

FOLDER, INDEX = "estimators", "index.json"
STAND_IN = "consensus (stand-in)"  # what tables say that such an estimator was trained on
NO_TEXT_ESTIMATORS = (
    f"holds no {FOLDER}/text.json, which judges text with no audio. Give the folder "
    "results/<study> of a finished study with two or more recognisers, and with quality.stand_in: "
    "true if it has both audio and references."
)


class ModelUsed(Stored):
    id: str
    revision: str

    @classmethod
    def of(cls, model: FetchedModel) -> Self:
        folder = Path(model.id).expanduser()
        name = str(folder.absolute()) if folder.is_dir() else model.id
        return cls(id=name, revision=model.revision)


class Index(Saved):
    """Lists a study's estimators, and the pretrained models that their features came from."""

    study: str
    synthetic: bool
    aligner: ModelUsed
    language_model: ModelUsed
    systems: dict[str, bool]  # whether each system uses the aligner's model
    stand_in: bool = False  # whether the consensus took the place of a reference

    @classmethod
    def of_study(cls, results: Path) -> Self:
        if not (results / FOLDER / INDEX).is_file():
            raise UserError(
                f"{results} holds no {FOLDER}/{INDEX}. Give the folder results/<study> of a "
                "finished study with audio, the quality experiment, and either references or "
                "several recognisers."
            )
        return cls.read(results / FOLDER / INDEX)

    def closest(self, system: str | None = None) -> str:
        """Return the named system if it is listed, or else the first that is not the aligner."""
        return system if system in self.systems else min(self.systems, key=self.systems.__getitem__)


def estimator_file(results: Path, system: str) -> Path:
    return results / FOLDER / system / "estimators.json"


def examples_file(results: Path, system: str) -> Path:
    """Return the file of the features and WERs that the system's estimators were fitted on."""
    return results / FOLDER / system / "examples.parquet"


def text_estimators_file(results: Path) -> Path:
    return results / FOLDER / "text.json"
