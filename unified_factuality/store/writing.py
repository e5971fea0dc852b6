"""Changes a store. The card's rename is the commit, so a kill at any point leaves the old store or the new."""

import hashlib
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import FileLock

from unified_factuality import atomic
from unified_factuality.errors import UserError
from unified_factuality.schema.records import Document, Split
from unified_factuality.schema.versions import FORMAT_VERSION, digest_line
from unified_factuality.store import card, manifest, parquet
from unified_factuality.store.manifest import Shard, Stored
from unified_factuality.store.reading import Store
from unified_factuality.text.fingerprints import fingerprint

_LOCK = "data/.lock"
_DRAFT = re.compile(r"\.(.+)\.[0-9a-f]{8}\.partial")


def stage(config: str, split: Split, documents: Iterable[Document], staging: Path) -> Shard:
    """Writes a split under `staging`. The digest in its name is of the rows, not of the bytes."""
    digest, count = hashlib.sha256(), 0

    def counted() -> Iterator[Document]:
        nonlocal count
        for document in documents:
            digest.update(digest_line(document))
            count += 1
            yield document

    (staging / "data" / config).mkdir(parents=True, exist_ok=True)
    parquet.write(counted(), staging / "draft")
    name = manifest.shard_path(config, split, digest.hexdigest())
    with (staging / "draft").replace(staging / name).open("rb") as file:
        return Shard(name, hashlib.file_digest(file, "sha256").hexdigest(), count, FORMAT_VERSION)


def check_writable(store: Store) -> None:
    """Refuses a folder whose card or manifest is not ours to replace."""
    if store.folder.exists() and not store.folder.is_dir():
        raise UserError("the store must be a folder", store.folder)
    _ = store.configs
    if (text := store.card_text()) is not None and not card.manifest_named_by(text):
        hint = "Move it away, or choose another folder with -o."
        raise UserError("this file is not a card as we wrote it, so it stays", store.folder / manifest.CARD, hint=hint)


def commit(folder: Path, new: dict[str, Stored], staging: Path, replace: bool = False) -> None:
    """Adds or replaces these configs, and leaves the others alone."""
    (folder / "data").mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK):
        store = Store(folder)
        check_writable(store)
        if not replace:
            _refuse_loss(store, new, staging)
        if store.committed_pending():
            (folder / manifest.PENDING).replace(folder / manifest.MANIFEST)
        configs = store.configs | new
        try:
            for name, stored in new.items():
                old = store.configs[name].shards if name in store.configs else {}
                for split, shard in stored.shards.items():
                    if split in old and old[split].path == shard.path and store.is_intact(old[split]):
                        stored.shards[split] = old[split]
                    else:
                        with atomic.replacing(folder / shard.path) as draft:
                            shutil.copyfile(staging / shard.path, draft)
            atomic.write_bytes(folder / manifest.PENDING, manifest.encode(configs))
            atomic.write_bytes(folder / manifest.CARD, card.render(configs).encode())
        finally:
            _tidy(Store(folder))


def _refuse_loss(store: Store, new: dict[str, Stored], staging: Path) -> None:
    for name in sorted(new.keys() & store.configs.keys()):
        before, after = store.configs[name], new[name]
        if before.sample != after.sample:
            losses = [] if before.sample else ["its corpus, for an invented sample"]
        elif before.digest == after.digest:
            losses = []
        else:
            losses = _losses(store, before, after, staging)
        if losses:
            hint = "To keep both, give the old and the new files in one call. Pass --replace if you mean it."
            raise UserError(f"{name} would lose {' and '.join(losses)}", store.folder, hint=hint)


def _losses(store: Store, before: Stored, after: Stored, staging: Path) -> list[str]:
    """Stored documents with a sentence that the new ones lack, or none of whose mentions is left; and given splits.

    Texts are compared, not ids: the ids of a table's documents may only count its rows.
    """
    texts, triggers, given_splits = set[int](), set[int](), set[Split]()
    for split, shard in after.shards.items():
        for document in parquet.read(staging / shard.path):
            its_texts, its_triggers = _content(document)
            texts |= its_texts
            triggers |= its_triggers
            if document.fold is None:
                given_splits.add(split)
    lost_ids, lost_splits = [], {}
    for split, shard in before.shards.items():
        if not store.is_intact(shard):  # lost already
            continue
        for document in parquet.read(store.folder / shard.path):
            its_texts, its_triggers = _content(document)
            if not its_texts <= texts or (its_triggers and its_triggers.isdisjoint(triggers)):
                lost_ids.append(document.id)
            if document.fold is None and split not in given_splits:
                lost_splits[split] = f"its {split} split"
    if not lost_ids:
        return list(lost_splits.values())
    ids = ", ".join(lost_ids[:3]) + (", ..." if len(lost_ids) > 3 else "")
    documents = f"all or part of {len(lost_ids):,} of its {before.counts['documents']:,} documents ({ids})"
    return [documents, *lost_splits.values()]


def _content(document: Document) -> tuple[set[int], set[int]]:
    """Hashes of a document's texts, and of its triggers with their sentences."""
    sentences = [fingerprint(sentence.text) for sentence in document.sentences]
    texts = {hash(text) for text in (*sentences, fingerprint(document.event or "")) if text}
    return texts, {hash((sentences[mention.sentence], fingerprint(mention.text))) for mention in document.mentions}


def _tidy(store: Store) -> None:
    """Ends a commit or undoes a failed one, and removes the files of ours that nothing names."""
    pending = store.folder / manifest.PENDING
    if store.committed_pending():
        pending.replace(store.folder / manifest.MANIFEST)
    pending.unlink(missing_ok=True)
    named = {shard.path for stored in store.configs.values() for shard in stored.shards.values()}
    for path in [path for pattern in (".*", "data/.*", "data/*/*") for path in store.folder.glob(pattern)]:
        draft = _DRAFT.fullmatch(path.name)
        name = path.with_name(draft[1] if draft else path.name).relative_to(store.folder).as_posix()
        ours = re.fullmatch(manifest.PARQUET, name) or (draft and name in (manifest.CARD, manifest.PENDING))
        if ours and (draft or name not in named):
            path.unlink()
