"""Digests of the code and the files that a job's result depends on, so that a change to any of them makes new jobs.

A model's code is its module and all that this imports, found by reading the source: imports within functions count,
and nothing is imported to find them. Other people's libraries count by their version.
"""

import ast
import hashlib
import importlib.metadata
import importlib.util
import os
import struct
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

import unified_factuality
from unified_factuality.models import packaged, registry, saved
from unified_factuality.text.fingerprints import short_hash

CODE = "model code"
_OURS = unified_factuality.__name__
# Most models import these, and no answer depends on them.
_NEUTRAL = {f"{_OURS}.{name}" for name in ("atomic", "errors", "paths", "progress", "models.registry", "models.saved")}
_LIBRARIES_OF_OUR_MODELS = {"onnxruntime", "peft", "sklearn", "spacy", "torch", "transformers"}


@dataclass(frozen=True)
class _Source:
    digest: str
    imports: frozenset[str]


# Each module as this process first read it, since that is the code that it runs.
_sources: dict[tuple[str, Path], _Source] = {}


def hash_of(*values: object) -> str:
    return short_hash(msgspec.json.encode(values, order="sorted"))


def code_stamps(model: str, settings: Mapping[str, Any]) -> dict[str, str]:
    """The digest of the model's code, with that of our saved models that it starts from, and its libraries."""
    models = [model, *(record.model for record in saved.ancestors(model, settings) if record.model in registry.MODELS)]
    with registry.importing_from_here():
        modules, libraries = _imported_by(map(registry.module_of, models))
    digests = [f"{name} {_source(name, path).digest}" for name, path in sorted(modules.items())]
    if registry.module_of(model) not in modules:
        # A notebook's class has no file, and is pickled with all the code that it uses.
        import cloudpickle  # type: ignore[import-untyped]

        digests.append(short_hash(cloudpickle.dumps(registry.model_class(model))))
    versions = {f"library {name}": version for name in sorted(libraries) if (version := _version_of(name))}
    return {CODE: short_hash("\n".join(digests))} | versions


def file_stamps(model: str, settings: Mapping[str, Any], results: Path) -> dict[str, str]:
    """The digests of the files and folders that settings name."""
    paths = saved.paths_in(model, settings)
    return {f"setting {name}": _digest_of(paths[name], results) for name in paths}


def forget_edited_modules(model: str) -> None:
    """Has a user's modules imported anew if they were edited after this process imported them, as in a notebook."""
    with registry.importing_from_here():
        modules, _ = _imported_by([registry.module_of(model)])
        theirs = {name: path for name, path in modules.items() if name.partition(".")[0] not in (_OURS, "__main__")}
        edited = {name for name, path in theirs.items() if _is_edited(name, path)}
        if not edited:
            return
        outdated = {key for key in list(_sources) if key[0] != "__main__" and edited & _imported_by([key[0]])[0].keys()}
    for name, path in outdated:
        del _sources[name, path]
        # Python would take the compiled file for current after an edit within the same second.
        with suppress(OSError):
            Path(importlib.util.cache_from_source(str(path))).unlink()
        package, _, attribute = name.rpartition(".")
        if sys.modules.pop(name, None) and package in sys.modules:
            vars(sys.modules[package]).pop(attribute, None)
    importlib.invalidate_caches()
    forget_edited_modules(model)  # the new source may import others


def _is_edited(name: str, path: Path) -> bool:
    if _read(name, path) != _source(name, path):
        return True
    # The caller may have imported it before we first read it. The compiled file's header says from what (PEP 552).
    compiled = Path(importlib.util.cache_from_source(str(path)))
    if name not in sys.modules or not compiled.is_file():
        return False
    by_hash, modified, size = struct.unpack_from("<III", compiled.read_bytes(), 4)
    return not by_hash and (modified, size) != (int(path.stat().st_mtime), path.stat().st_size)


def _imported_by(roots: Iterable[str]) -> tuple[dict[str, Path], set[str]]:
    """The source files behind these modules, by module, and the names of the libraries that they import."""
    waiting = list(roots)
    packages = {_OURS, *(root.partition(".")[0] for root in waiting)}
    modules: dict[str, Path] = {}
    libraries, visited = set(), set(_NEUTRAL)
    while waiting:
        if (name := waiting.pop()) in visited:
            continue
        visited.add(name)
        if "." in name:
            waiting.append(name.rpartition(".")[0])
        if (path := _file_of(name)) is None:
            continue
        modules[name] = path
        if name == packaged.__name__:  # these are loaded by their class's name
            waiting.append(registry.module_of("encoder"))
        for imported in _source(name, path).imports:
            package = imported.partition(".")[0]
            if package in packages or not _is_installed(package):
                waiting.append(imported)
            elif package in _LIBRARIES_OF_OUR_MODELS or name.partition(".")[0] != _OURS:
                libraries.add(package)
    return modules, libraries - sys.stdlib_module_names


def _location_of(package: str) -> tuple[str | None, list[str]]:
    """A top-level module's file, and the folders of its submodules."""
    if module := sys.modules.get(package):
        return vars(module).get("__file__"), list(vars(module).get("__path__", ()))
    spec = importlib.util.find_spec(package) if package else None
    return (spec.origin, list(spec.submodule_search_locations or ())) if spec else (None, [])


def _is_installed(package: str) -> bool:
    if package in sys.stdlib_module_names:
        return True
    file, folders = _location_of(package)
    return any({"site-packages", "dist-packages"} & set(Path(place).parts) for place in [file or "", *folders])


def _file_of(name: str) -> Path | None:
    package, *inner = name.split(".")
    file, folders = _location_of(package)
    candidates = [Path(file)] if file else []
    if inner:
        stems = [Path(folder, *inner) for folder in folders]
        candidates = [path for stem in stems for path in (stem / "__init__.py", stem.with_suffix(".py"))]
    return next((path.absolute() for path in candidates if path.suffix == ".py" and path.is_file()), None)


def _source(name: str, path: Path) -> _Source:
    if (name, path) not in _sources:
        _sources[name, path] = _read(name, path)
    return _sources[name, path]


def _read(name: str, path: Path) -> _Source:
    """Comments and layout do not count. A module of ours includes the data files beside it that its strings name."""
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):  # importing it will say where
        return _Source(short_hash(path.read_bytes()), frozenset())
    nodes, data = list(ast.walk(tree)), []
    if name.startswith(f"{_OURS}."):
        strings = {str(node.value).partition("/")[0] for node in nodes if isinstance(node, ast.Constant)}
        data = [file for file in sorted(path.parent.iterdir()) if file.name in strings and _is_data(file)]
    package = name if path.name == "__init__.py" else name.rpartition(".")[0]
    return _Source(short_hash(ast.unparse(tree) + _digest_of(data)), frozenset(_imports(nodes, package)))


def _is_data(path: Path) -> bool:
    return path.suffix != ".py" and not (path / "__init__.py").exists()


def _imports(nodes: list[ast.AST], package: str) -> Iterator[str]:
    """All that may be a module: `from a import b` gives a.b, which is passed over if it is a function."""
    aliases = (alias for node in nodes if isinstance(node, ast.Import) for alias in node.names)
    names_for_us = {alias.asname or _OURS for alias in aliases if alias.name == _OURS}
    for node in nodes:
        match node:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                base = [package.rsplit(".", level - 1)[0]] if level else []
                prefix = ".".join(filter(None, [*base, module]))
                for alias in names:
                    yield _public_module(alias.name) if prefix == _OURS else f"{prefix}.{alias.name}"
            case ast.Attribute(value=ast.Name(id=owner), attr=attribute) if owner in names_for_us:
                yield _public_module(attribute)
            case ast.Call(func=function, args=[ast.Constant(value=str(module)), *_]):
                if ast.unparse(function).endswith(("import_module", "__import__")):
                    yield package + module if module.startswith(".") else module


def _public_module(name: str) -> str:
    """The module behind `uf.NAME`. The package imports it only on first use."""
    if name in dir(unified_factuality):
        return str(getattr(unified_factuality, name).__module__)
    return f"{_OURS}.{name}"


@cache
def _version_of(package: str) -> str | None:
    """Without a local part such as +cpu, which differs between the machines of a cluster."""
    try:
        version = importlib.metadata.version("scikit-learn" if package == "sklearn" else package)
    except importlib.metadata.PackageNotFoundError:
        distributions = importlib.metadata.packages_distributions().get(package)
        if not distributions:
            return None
        version = importlib.metadata.version(distributions[0])
    return version.partition("+")[0]


def _digest_of(paths: Iterable[Path], results: Path | None = None) -> str:
    digest = hashlib.sha256()
    for path in paths:
        for file in _files_in(path, results) if path.is_dir() else [path]:
            with file.open("rb") as content:
                digest.update(os.fsencode(file.relative_to(path).as_posix()))
                digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()[:16]


def _files_in(folder: Path, results: Path | None) -> Iterator[Path]:
    """Without hidden and compiled files, a saved model's card, and the results folder."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__pycache__":
            continue
        if path.name == "README.md" and (folder / saved.RECORD).exists():
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() != results and not folder.resolve().is_relative_to(path.resolve()):
            yield from _files_in(path, results)  # the last condition passes over a link to a folder above
