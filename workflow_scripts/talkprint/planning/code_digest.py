"""A digest of the code that a step runs, since Snakemake does not see changes in imported modules.

It follows names from the step to the functions, classes and constants that they refer to.
Comments, docstrings, the rest of each module and the settings that nothing reads do not count.
"""

import ast
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from talkprint.home import PACKAGE, home
from talkprint.storage.files import content_digest, digest, fingerprint, write_text

# A new entry in these must rerun nothing. A rule names the entries that its job uses instead.
REGISTRIES = {
    "talkprint.config.backends.BACKENDS",
    "talkprint.corpus.FORMATS",
    "talkprint.formats.transcripts.TRANSCRIPT_FORMATS",
    "talkprint.attribution.KINDS",
}
SETTINGS_BASE = "talkprint.config.section.Section"
# A module's statements by the name that they define, and its imported names.
Contents = tuple[dict[str, list[ast.stmt]], dict[str, str]]


@cache
def _file_of(module: str) -> Path | None:
    package, *parts = module.split(".")
    path = PACKAGE.joinpath(*parts)
    candidates = (path / "__init__.py", path.parent / f"{path.name}.py")
    return next((file for file in candidates if package == "talkprint" and file.is_file()), None)


def _names_defined(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", ast.Pass())]
    return [
        node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)
    ]


@cache
def _read(module: str) -> Contents:
    file = _file_of(module)
    return _parse(file.read_bytes() if file else b"")


@cache
def _parse(source: bytes) -> Contents:
    imports: dict[str, str] = {}
    tree: Any = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            imports |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
        elif isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef):
            node.body = node.body if ast.get_docstring(node) is None else node.body[1:]
    statements = defaultdict(list)
    for statement in tree.body:
        for name in _names_defined(statement) or [""]:
            if not isinstance(statement, ast.Import | ast.ImportFrom):
                statements[name].append(statement)
    return dict(statements), imports


def _resolve(name: str) -> str:
    """Follow re-exports to the place where a dotted name is defined."""
    module, _, last = name.rpartition(".")
    target = _read(module)[1].get(last, name)
    return name if target == name else _resolve(target)


@cache
def _references(module: str, code: ast.AST) -> tuple[str, list[str], set[str]]:
    """Return the code's syntax tree as text, the dotted names that it uses, and its attributes."""
    names, attributes, qualifiers = [], set(), set()
    for node in ast.walk(code):  # which visits `a.b` before `a`
        if isinstance(node, ast.Attribute):
            attributes.add(node.attr)
            if isinstance(node.value, ast.Name) and _file_of(base := _target(module, node.value)):
                names.append(f"{base}.{node.attr}")
                qualifiers.add(node.value)
        elif isinstance(node, ast.Name) and node not in qualifiers:
            names.append(_target(module, node))
        elif isinstance(node, ast.Constant) and str(node.value).startswith("talkprint."):
            names.append(str(node.value))
    return ast.dump(code), list(filter(None, names)), attributes


def _target(module: str, name: ast.Name) -> str:
    statements, imports = _read(module)
    return f"{module}.{name.id}" if name.id in statements else imports.get(name.id, "")


def _is_settings(module: str, statement: ast.stmt) -> bool:
    for base in statement.bases if isinstance(statement, ast.ClassDef) else ():
        name = _resolve(_target(module, base)) if isinstance(base, ast.Name) else ""
        owner, _, last = name.rpartition(".")
        parents = _read(owner)[0].get(last, [])
        if name == SETTINGS_BASE or any(_is_settings(owner, parent) for parent in parents):
            return True
    return False


def _reachable_code(roots: list[str]) -> Iterator[str]:
    seen, attributes = set(REGISTRIES), set[str]()
    members: list[tuple[str, ast.stmt]] = []  # of settings classes, until something reads them
    waiting: list[tuple[str, ast.AST]] = []
    while roots or waiting:
        for name in set(map(_resolve, roots)) - seen:
            seen.add(name)
            module, _, last = (f"{name}.*" if _file_of(name) else name).rpartition(".")
            if not (file := _file_of(module)):
                yield name  # it comes from a library
                continue
            yield from map(content_digest, file.parent.glob("assets/*"))
            statements = _read(module)[0]
            for key in statements if last == "*" else ("", last):
                for statement in statements.get(key, []):
                    if isinstance(statement, ast.ClassDef) and _is_settings(module, statement):
                        members += [(module, member) for member in statement.body]
                        waiting += [(module, base) for base in statement.bases]
                    else:
                        waiting.append((module, statement))
        roots = []
        for module, code in waiting:
            text, names, used = _references(module, code)
            roots += names
            attributes |= used
            yield text
        waiting = [member for member in members if attributes & {*_names_defined(member[1])}]
        members = [member for member in members if member not in waiting]


@cache
def _known_digests() -> Path:
    """Following the code takes seconds, so the digests are kept until a file of it changes."""
    folders = (entry for entry in os.walk(PACKAGE) if not entry[0].endswith("__pycache__"))
    files = sorted(f"{folder}/{name}" for folder, _, names in folders for name in names)
    return home() / "scratch" / "code" / digest(sys.version, fingerprint(files))[:16]


@cache
def code_digest(step: str, *modules: str) -> str:
    """`modules` are the registered plug-ins that the step loads."""
    known = _known_digests() / digest(step, modules)[:16]
    with suppress(OSError):
        return known.read_text()
    found = digest(sorted(set(_reachable_code([f"talkprint.steps.{step}", *modules]))))[:16]
    with suppress(OSError):  # the home may be another user's
        write_text(known, found)
    return found
