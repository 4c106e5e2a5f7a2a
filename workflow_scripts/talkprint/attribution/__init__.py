"""Telling speakers apart by their words.

A kind of model is a module in `models` with a `load` function, and a line in `KINDS`.
"""

from dataclasses import dataclass

from talkprint.home import OWN_ENVIRONMENT


@dataclass(frozen=True)
class Kind:
    module: str
    environment: str
    neural: bool = True  # if not, it has no pretrained weights and is fitted on the train sides
    has_network: bool = False  # whether `pretrained.networks` runs some of its models without torch


KINDS = {
    "pangrams": Kind("talkprint.attribution.models.pangrams", OWN_ENVIRONMENT, neural=False),
    # idiolect has its own rules.
    "idiolect": Kind("talkprint.attribution.idiolect", OWN_ENVIRONMENT, neural=False),
    "sentence": Kind("talkprint.attribution.models.sentence", "torch", has_network=True),
    "luar": Kind("talkprint.attribution.models.luar", "torch"),
}
