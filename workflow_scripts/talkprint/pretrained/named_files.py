"""Choose the files that a system's keys name, among those of its model."""

from collections.abc import Collection, Mapping
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from talkprint.errors import UserError
from talkprint.storage.files import files_under

UNUSED_FILES = ("*.fp32*", "onnx/*", "openvino/*")
SPARE_COPIES = ("*.int8.*", *UNUSED_FILES)  # these count only if nothing else matches
SHOWN_FILES = 10


def _matching(pattern: str, names: Collection[str]) -> list[str]:
    wanted = pattern[1:] if pattern.startswith("./") else pattern.removeprefix("**/")
    found = [name for name in names if wanted and PurePosixPath("/", name).match(wanted)]
    return [n for n in found if not any(fnmatch(n, p) for p in SPARE_COPIES)] or found


def closest_layouts(layouts: Mapping[str, Mapping[str, str]], names: Collection[str]) -> list[str]:
    """Return the layouts that explain the most files, and among those lack the fewest."""

    def fit(patterns: Mapping[str, str]) -> tuple[int, int]:
        found = sum(bool(_matching(pattern, names)) for pattern in patterns.values())
        return found, -len(patterns) if found else 0

    fits = {name: fit(patterns) for name, patterns in layouts.items()}
    return [name for name in fits if fits[name] == max(fits.values())]


def choose_files(model: str, patterns: Mapping[str, str], names: Collection[str]) -> dict[str, str]:
    """Return each key's one file. A pattern matches the end of a path, or with ./ all of it.

    If the keys are written "layout/key", only those of the closest layout are used.
    """
    layouts: dict[str, dict[str, str]] = {}
    for whole, pattern in patterns.items():
        layout, _, key = whole.rpartition("/")
        layouts.setdefault(layout, {})[key] = pattern
    layout = next(iter(closest_layouts(layouts, names)), "")
    chosen, problems = {}, []
    for key, pattern in layouts.get(layout, {}).items():
        found = _matching(pattern, names)
        if len(found) == 1:
            chosen[key] = found[0]
            continue
        alike = found or [name for name in names if Path(name).suffix == Path(pattern).suffix]
        listed = ", ".join(f"./{name}" for name in sorted(alike)[:SHOWN_FILES])
        where = f"files.{key}" if layout else key
        problems.append(
            f'In {model}, "{pattern}" matches {f"{len(found)} files" if found else "no file"}. '
            f"Set this system's {where} to one file's path"
            f"{f', such as: {listed}' if listed else '.'}"
        )
    if problems:
        raise UserError(*problems)
    return chosen


def with_weights(chosen: Collection[str], names: Collection[str]) -> list[str]:
    """Add the files in which large ONNX models keep their weights."""
    stems = {stem for name in chosen for stem in (name, name.removesuffix(".onnx"))}
    beside = {stem + ending for stem in stems for ending in (".data", "_data", ".weights")}
    return [*chosen, *(name for name in names if name in beside)]


def names_in(folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in files_under(folder)]


def find_files(model: str, patterns: Mapping[str, str], folder: Path) -> dict[str, Path]:
    names = names_in(folder)
    return {key: folder / name for key, name in choose_files(model, patterns, names).items()}
