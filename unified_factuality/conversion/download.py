"""Fetches pinned sources into a cache, checking every file on every use."""

import hashlib
import os
import re
from pathlib import Path

from unified_factuality import atomic, limits, progress
from unified_factuality.errors import UserError
from unified_factuality.paths import cache_folder
from unified_factuality.schema.recipes import CorpusRecipe, Source
from unified_factuality.text.fingerprints import short_hash


def fetch(config: str, recipe: CorpusRecipe) -> tuple[list[Path], str]:
    """The files of the first source that yields them all, and that source's address."""
    sources = recipe.configs[config].sources
    failures = []
    for source in sorted(sources, key=lambda source: not all(_is_cached(source, name) for name in source.files)):
        try:
            return [_file(source, name) for name in source.files], source.url
        except UserError as error:
            failures.append(f"\n  {error}")
    hint = "With the files from elsewhere, run `uf-convert PATH`. UF_MIRROR names another host."
    raise UserError(f"cannot download {config}:{''.join(failures)}", hint=hint)


def _path(source: Source, name: str) -> Path:
    return cache_folder() / "downloads" / short_hash(source.url) / Path(name).name


def _matches(path: Path, checksum: str) -> bool:
    kind, _, expected = checksum.partition(":")
    start = hashlib.sha256() if kind == "sha256" else hashlib.sha1(b"blob %d\0" % path.stat().st_size)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest() == expected


def _is_cached(source: Source, name: str) -> bool:
    return _path(source, name).is_file() and _matches(_path(source, name), source.files[name])


def _address(source: Source, name: str) -> str:
    url = f"{source.url.rstrip('/')}/{name}"
    if not (mirror := os.environ.get("UF_MIRROR", "").strip().rstrip("/")):
        return url
    # A mirror without a scheme keeps the source's.
    return re.sub(r"^(\w+://)[^/]+", lambda found: mirror if "://" in mirror else found[1] + mirror, url)


def _file(source: Source, name: str) -> Path:
    if _is_cached(source, name):
        return _path(source, name)
    import requests

    url = _address(source, name)
    with atomic.replacing(_path(source, name)) as draft:
        try:
            with requests.get(url, stream=True, timeout=30) as response, draft.open("wb") as file:
                if not response.ok:
                    raise UserError(f"HTTP {response.status_code} {response.reason}", url)
                with progress.bar(name, float(response.headers.get("Content-Length", 0)) or None) as advance:
                    for chunk in response.iter_content(2**16):
                        advance(file.write(chunk))
                        if file.tell() > limits.FILE_BYTES:
                            raise UserError(f"the file is past the limit of {limits.FILE_BYTES // 2**30} GiB", url)
        except requests.exceptions.ChunkedEncodingError as error:
            raise UserError("the download was cut off", url) from error
        except requests.RequestException as error:
            raise UserError(f"the connection failed ({type(error).__name__})", url) from error
        if not _matches(draft, source.files[name]):
            raise UserError(f"the checksum is not the pinned {source.files[name]}", url)
    return _path(source, name)
