"""Fetches pinned sources into a cache, checking every file on every use."""

import os
import re
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from urllib.parse import quote

import requests
import tenacity

from unified_factuality import atomic, limits, progress
from unified_factuality.errors import UserError
from unified_factuality.paths import cache_folder
from unified_factuality.schema.recipes import Source, checksum
from unified_factuality.text.fingerprints import short_hash

FILES_AT_ONCE = 8
ATTEMPTS = 4
FIRST_PAUSE_SECONDS = 0.5

_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


def is_cached(source: Source) -> bool:
    return all(_is_sound(_path(source, name), pinned) for name, pinned in source.files.items())


def fetch(source: Source) -> list[Path]:
    """The source's files. Those that arrive are kept even if another fails, so the next call resumes."""
    missing = [name for name, pinned in source.files.items() if not _is_sound(_path(source, name), pinned)]
    with (
        requests.Session() as session,
        ThreadPoolExecutor(FILES_AT_ONCE) as pool,
        progress.bar("downloading", len(missing)) as advance,
    ):
        try:
            for download in as_completed([pool.submit(_download, session, source, name) for name in missing]):
                download.result()
                advance(1)
        finally:
            pool.shutdown(cancel_futures=True)
    return [_path(source, name) for name in source.files]


def _path(source: Source, name: str) -> Path:
    """Keeps the folders in a name, which can tell a file's split, and none that lead out of the cache."""
    parts = [part for part in re.split(r"[/\\:]", name) if part.strip(".")]
    return cache_folder().joinpath("downloads", short_hash(source.url), *parts)


def _is_sound(path: Path, pinned: str) -> bool:
    return path.is_file() and checksum(path, pinned.partition(":")[0]) == pinned


def _address(source: Source, name: str) -> str:
    url = f"{source.url.rstrip('/')}/{quote(name)}"
    if not (mirror := os.environ.get("UF_MIRROR", "").strip().rstrip("/")):
        return url
    # A mirror without a scheme keeps the source's.
    return re.sub(r"^(\w+://)[^/]+", lambda found: mirror if "://" in mirror else found[1] + mirror, url)


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError):
        return error.response.status_code in _PASSING_STATUSES
    return isinstance(error, requests.ConnectionError | requests.Timeout | requests.exceptions.ChunkedEncodingError)


def _download(session: requests.Session, source: Source, name: str) -> None:
    url = _address(source, name)
    with_retries = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=tenacity.wait_exponential(FIRST_PAUSE_SECONDS),
        reraise=True,
    )
    with atomic.replacing(_path(source, name)) as draft:
        try:
            with_retries(_copy, session, url, draft)
        except requests.HTTPError as error:
            raise UserError(f"HTTP {error.response.status_code} {error.response.reason}", url) from error
        except requests.exceptions.ChunkedEncodingError as error:
            raise UserError("the download was cut off", url) from error
        except requests.RequestException as error:
            raise UserError(f"the connection failed ({type(error).__name__})", url) from error
        if not _is_sound(draft, source.files[name]):
            raise UserError(f"the checksum is not the pinned {source.files[name]}", url)


def _copy(session: requests.Session, url: str, path: Path) -> None:
    with session.get(url, stream=True, timeout=30) as response, path.open("wb") as file:
        response.raise_for_status()
        size = response.headers.get("Content-Length", "")
        with progress.bar(url.rpartition("/")[2], int(size) if size.isdecimal() else None) as advance:
            for chunk in response.iter_content(2**16):
                advance(file.write(chunk))
                if file.tell() > limits.FILE_BYTES:
                    raise UserError(f"the file is past the limit of {limits.FILE_BYTES // 2**30} GiB", url)
