"""What ran: versions, model revisions and settings."""

import re
from importlib.metadata import version
from pathlib import Path

from talkprint import __version__
from talkprint.home import OWN_ENVIRONMENT
from talkprint.report.blocks import Line, Section, Table
from talkprint.report.cells import counted
from talkprint.report.results import Results
from talkprint.report.topic import Topic

PINNED_VERSION = re.compile(r"^ *- ([\w-]+)(?:\[\w+\])?==?([\w.]+)", re.MULTILINE)
OWN_LIBRARIES = "numpy polars rapidfuzz scikit-learn scipy snakemake whisper-normalizer".split()


def section(results: Results) -> Section:
    settings = results.study.settings.model_dump(mode="json", exclude_none=True)
    settings |= {"device": results.study.device, "experiments": results.study.experiments}
    for system in settings["systems"].values():
        if "command" in system:  # its arguments may hold a secret
            system["command"] = Path(system["command"][0]).name
    if settings["trials"]["protocol"] != "benchmark":
        del settings["trials"]["caps"]
    settings |= {f"systems.{name}": values for name, values in settings.pop("systems").items()}
    settings["models"] = results.models
    values: list[Line] = [[key, _as_text(value)] for key, value in settings.items()]
    models: list[Line] = [[model.id, model.revision] for model in results.pretrained_models]
    pins = {
        file.stem: dict(PINNED_VERSION.findall(file.read_text())) for file in results.environments
    }
    pins[OWN_ENVIRONMENT] = {name: version(name) for name in OWN_LIBRARIES}
    versions: list[Line] = [[name, ", ".join(map(" ".join, pins[name].items()))] for name in pins]
    return Section(
        "What ran",
        f"This report was made by talkprint {__version__}. Recognisers decode at temperature zero, "
        "and no window is conditioned on earlier text. Confidence intervals come from "
        f"{counted(results.study.settings.statistics.resamples, 'bootstrap resample')}.",
        [
            Table("Pretrained models.", "", ["Model", "Revision"], models),
            Table("Settings.", "", ["Key", "Value"], values, folded=True),
            Table("Library versions.", "", ["Environment", "Versions"], versions, folded=True),
        ],
    )


def _as_text(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_as_text(inner)}" for key, inner in value.items())
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


TOPIC = Topic([section])
