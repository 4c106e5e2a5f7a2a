"""Parse YAML within the limits on its nesting and on what its aliases stand for."""

from dataclasses import dataclass
from typing import Any

import yaml

from talkprint import limits
from talkprint.errors import UserError


class NoRepeatsLoader(yaml.SafeLoader):
    """YAML would keep the last of two equal keys, and so silently drop a system."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in names:
                problem = f'the key "{key.value}" appears twice'
                fix = "Join the two entries into one, or remove one"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark, note=fix)
            names.add(key.value)
        return super().construct_mapping(node, deep)


def parse_yaml(text: str | bytes, place: object, loader: type[yaml.SafeLoader]) -> Any:
    """Return what `yaml.load` does. A YAMLError is left for the caller to explain."""
    _check_limits(text, place)
    try:
        return yaml.load(text, loader)
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        # PyYAML lets these out for a value such as 2024-13-45 or "!!bool maybe".
        raise UserError(
            f"{place}: YAML took a value for a date, a number or another type, and could not "
            f"read it ({error}). Put it in quotes."
        ) from None


@dataclass
class _Extent:
    """The size of a value once its aliases are written out."""

    characters: int = 1
    depth: int = 0


def _check_limits(text: str | bytes, place: object) -> None:
    """Measure the parser's events, which takes no recursion and expands no alias."""
    anchors: dict[str | None, _Extent] = {}
    unclosed: list[tuple[str | None, _Extent]] = [(None, _Extent())]  # the document comes first
    characters = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        match event:
            case yaml.CollectionStartEvent():
                limits.check_nesting(place, len(unclosed))
                # An alias inside the value that it names nests without end.
                anchors[event.anchor] = _Extent(depth=limits.NESTING_DEPTH)
                unclosed.append((event.anchor, _Extent(depth=1)))
                continue
            case yaml.CollectionEndEvent():
                anchor, extent = unclosed.pop()
                anchors[anchor] = extent
                characters += 1
            case yaml.ScalarEvent():
                extent = anchors[event.anchor] = _Extent(len(event.value) + 1)
                characters += extent.characters
            case yaml.AliasEvent():
                extent = anchors.get(event.anchor, _Extent())
                characters += extent.characters
            case _:
                continue
        limits.check_nesting(place, len(unclosed) - 1 + extent.depth)
        limits.check_config(place, characters)
        parent = unclosed[-1][1]
        parent.characters += extent.characters
        parent.depth = max(parent.depth, extent.depth + 1)
