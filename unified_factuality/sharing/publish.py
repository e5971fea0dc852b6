"""`uf publish`: the part of a store that may be shared, as a Hugging Face dataset repository."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from unified_factuality import atomic
from unified_factuality.errors import UserError
from unified_factuality.sharing.licences import held_back
from unified_factuality.sharing.repository import Files, contents, stale
from unified_factuality.store.reading import Folder, Store, chosen_configs

_PART = r"(?!.*(?:--|\.\.))\w(?:[\w.-]{0,94}\w)?"


@dataclass(frozen=True)
class Publication:
    """`held_back` gives each config's reason, and `files` each file's bytes. `location` is None after a dry run."""

    configs: list[str]
    held_back: dict[str, str]
    files: dict[str, int]
    removed: list[str]
    location: str | None
    public: bool


def publish(
    repository: str | None = None,
    data: Folder = None,
    *,
    public: bool = False,
    include: str | Iterable[str] = (),
    dry_run: bool = False,
    to: str | os.PathLike[str] | None = None,
) -> Publication:
    """Uploads the open corpora, known by their digests, and the configs in `include`, to OWNER/NAME.

    With `to`, writes the same repository to that folder instead. A dry run writes nothing and needs no network.
    """
    if repository is None and to is None and not dry_run:
        raise UserError("say where to publish", hint="Give OWNER/NAME for the Hub, or --to DIR.")
    if repository is not None and not re.fullmatch(f"{_PART}/{_PART}", repository, re.ASCII):
        raise UserError(f"{repository!r} is not a repository's name", hint="It has the form OWNER/NAME.")
    store = Store(data)
    available = chosen_configs(store)
    held = held_back(store, [include] if isinstance(include, str) else list(include))
    configs = [config for config in available if config not in held]
    if not configs and not dry_run:
        reasons = "\n".join(f"{config}: {reason}" for config, reason in held.items())
        raise UserError("every config is held back, so nothing was published", store.folder, hint=reasons)
    files = contents(store, configs, repository or "OWNER/NAME") if configs else {}
    location, removed = None, list[str]()
    if to is not None and not dry_run:
        location, removed = os.fspath(to), _write(files, Path(to).expanduser())
    elif repository and not dry_run:
        from unified_factuality.sharing.hub import upload

        location, removed = upload(repository, files, configs, public)
    return Publication(
        configs, held, {path: len(content) for path, content in files.items()}, removed, location, public
    )


def _write(files: Files, folder: Path) -> list[str]:
    present = {path.relative_to(folder).as_posix() for path in (*folder.glob("data/*"), *folder.glob("data/*/*"))}
    dropped = stale(files, present, Store(folder).card_text(), folder)
    for path, content in files.items():
        atomic.write_bytes(folder / path, content)
    for path in dropped:
        (folder / path).unlink()
        with suppress(OSError):  # it still holds other files
            (folder / path).parent.rmdir()
    return dropped
