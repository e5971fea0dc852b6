import os
import random

import pytest
import torch

from tests.neural.tiny import tiny_encoder
from unified_factuality.models.neural import cache, frozen
from unified_factuality.models.neural.hardware import predicting
from unified_factuality.models.neural.loading import load_encoder

CHANCE = random.Random(0)
SEQUENCES = [tuple(CHANCE.choices(range(5, 20), k=CHANCE.randint(3, 60))) for _ in range(60)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("tiny"), ["John refused to go."], width=128)


@pytest.fixture
def encoder(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("UF_CACHE", str(tmp_path))
    return load_encoder(folder)


def outputs(encoder, sequences):
    with predicting(encoder):
        return frozen.frozen_outputs(encoder.model, encoder.layers[:1], sequences)


def test_what_was_cached_changes_no_bit(encoder, tmp_path, monkeypatch):
    fresh = outputs(encoder, SEQUENCES)
    monkeypatch.setenv("UF_CACHE", str(tmp_path / "other"))
    outputs(encoder, SEQUENCES[::-3])
    outputs(encoder, SEQUENCES[:1])
    torch.testing.assert_close(outputs(encoder, SEQUENCES), fresh, atol=0, rtol=0)


def test_another_fold_computes_only_its_new_sentences_and_other_weights_share_nothing(encoder, monkeypatch):
    outputs(encoder, SEQUENCES[:40])
    seen, embed = [], frozen.embed
    monkeypatch.setattr(frozen, "embed", lambda model, sequences: seen.extend(sequences) or embed(model, sequences))
    encoder.layers[1].output.dense.weight.data += 1  # not frozen
    outputs(encoder, SEQUENCES[20:])
    assert seen[1:] == SEQUENCES[40:]
    encoder.model.embeddings.word_embeddings.weight.data[19, 0] += 1
    seen.clear()
    outputs(encoder, SEQUENCES)
    assert seen[1:] == SEQUENCES


def test_a_damaged_or_unwritable_cache_changes_nothing(encoder, tmp_path, monkeypatch):
    fresh = outputs(encoder, SEQUENCES)
    (path,) = tmp_path.glob("frozen-layers/*")
    path.write_bytes(path.read_bytes()[:-100])
    torch.testing.assert_close(outputs(encoder, SEQUENCES), fresh, atol=0, rtol=0)
    monkeypatch.setenv("UF_CACHE", str(path))  # a file, so no folder can be made
    torch.testing.assert_close(outputs(encoder, SEQUENCES), fresh, atol=0, rtol=0)


def test_memory_is_bounded(encoder, monkeypatch):
    monkeypatch.setattr(frozen, "MOST_BYTES", 100_000)
    assert 50_000 < sum(rows.nbytes for rows in outputs(encoder, SEQUENCES).values()) <= 100_000


def test_the_files_used_longest_ago_make_room(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "FOLDER_BYTES", 25)
    for age, name in enumerate("abcd"):
        (tmp_path / name).write_bytes(bytes(10))
        os.utime(tmp_path / name, (age, age))
    cache.mark_used(tmp_path / "a")
    cache.trim(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "d"]
