import json
import os
import pickle
import random
import shutil
import subprocess
import sys

import numpy as np
import peft
import pytest
import torch
from transformers import AutoConfig, AutoModel

from tests.neural.tiny import tiny_encoder
from unified_factuality.errors import UserError
from unified_factuality.models.neural import inference
from unified_factuality.models.neural.inference import GraphEncoder, fast_encoder, folder_identity
from unified_factuality.models.neural.loading import load_encoder
from unified_factuality.models.neural.text_encoder import TextEncoder

TEXTS = ["John refused to go.", "他没有去北京。", "She may have left [SEP] early"]
CHANCE = random.Random(0)
SEQUENCES = [CHANCE.choices(range(5, 40), k=CHANCE.choice([1, 2, 9, 30, 62])) for _ in range(50)]
READS = [CHANCE.choices(range(len(ids)), k=CHANCE.randrange(4)) for ids in SEQUENCES]
COMMIT = "0123456789" * 4


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("tiny"), TEXTS, width=64)


@pytest.fixture(autouse=True)
def on_a_cpu_with_an_empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("UF_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("ACCELERATE_MIXED_PRECISION", raising=False)
    monkeypatch.setattr(inference.shutil, "which", lambda _: None)


def of_kind(kind, folder, **settings):
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 128}
    config = AutoConfig.for_model(kind, vocab_size=200, initializer_range=0.1, **sizes, **settings)
    torch.manual_seed(0)
    model = AutoModel.from_config(config)
    for name, weight in model.named_parameters():
        if name.endswith("bias"):
            weight.data.normal_(std=0.2)
    return TextEncoder(model, load_encoder(folder).tokenizer)


def error_of(vectors, encoder):
    """As a share of how much the vectors differ from each other."""
    with torch.no_grad():
        exact = encoder.eval()(SEQUENCES, READS).numpy()
    return np.linalg.norm(vectors - exact) / np.linalg.norm(exact - exact.mean(0))


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta"])
def test_the_graph_is_close_to_the_encoder(folder, kind):
    encoder = of_kind(kind, folder)
    fast = fast_encoder(kind, lambda: encoder)
    assert 0 < error_of(fast.vectors(SEQUENCES, READS), encoder) < 0.03
    assert fast.tokenise(TEXTS) == encoder.tokenise(TEXTS) and (fast.room, fast.prefix) == (encoder.room, [2])
    assert fast.vectors([], []).shape == fast.vectors(SEQUENCES[:1], [[]]).shape == (0, 64)


def test_a_very_large_feature_does_not_drown_the_others(folder):
    encoder = of_kind("bert", folder)
    encoder.model.embeddings.LayerNorm.bias.data[7] = 60
    first = encoder.layers[0].attention
    for linear in (first.self.query, first.self.key, first.self.value):
        linear.weight.data[:, 7] /= 60
    first.output.dense.bias.data[7] -= 60
    assert error_of(fast_encoder("large", lambda: encoder).vectors(SEQUENCES, READS), encoder) < 0.03


def test_neighbours_and_threads_change_nothing(folder, monkeypatch):
    fast = fast_encoder("tiny", lambda: load_encoder(folder))
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    alone = [fast.vectors([ids], [read]) for ids, read in zip(SEQUENCES, READS, strict=True)]
    np.testing.assert_array_equal(fast.vectors(SEQUENCES, READS), np.concatenate(alone))


def test_the_graph_is_made_once_and_again_when_it_is_damaged_or_the_weights_change(folder, tmp_path):
    copy, builds = shutil.copytree(folder, tmp_path / "copy"), []

    def vectors():
        fast = fast_encoder(folder_identity(copy), lambda: builds.append(1) or load_encoder(copy))
        return pickle.loads(pickle.dumps(fast)).vectors(SEQUENCES, READS).tolist()

    first = vectors()
    assert vectors() == first and len(builds) == 1
    (path,) = tmp_path.glob("cache/graphs/*")
    path.write_bytes(path.read_bytes()[:-9])
    assert vectors() == first and len(builds) == 2
    model = AutoModel.from_pretrained(folder)
    model.encoder.layer[1].output.LayerNorm.bias.data += 1
    model.save_pretrained(copy)
    np.testing.assert_allclose(vectors(), np.array(first) + 1, atol=1e-4)


def test_torch_runs_other_architectures_a_forced_precision_and_a_gpu(folder, monkeypatch):
    for other in (of_kind("distilbert", folder), of_kind("bert", folder, hidden_act="relu")):
        assert fast_encoder("other", lambda other=other: other) is other
    encoder = load_encoder(folder)
    monkeypatch.setattr(inference.shutil, "which", lambda name: name)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert isinstance(fast_encoder("tiny", lambda: encoder), GraphEncoder)
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "no")
    assert fast_encoder("tiny", lambda: encoder) is encoder
    monkeypatch.delenv("ACCELERATE_MIXED_PRECISION")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert fast_encoder("tiny", lambda: encoder) is encoder


def test_a_cache_that_cannot_be_written_is_a_clear_error(folder, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(UserError, match="cannot keep the prepared model"):
        fast_encoder("tiny", lambda: load_encoder(folder))


def test_a_pinned_encoder_with_an_adapter_needs_no_torch(folder, tmp_path, monkeypatch):
    shutil.copytree(folder, tmp_path / "hub/models--someone--tiny/snapshots" / COMMIT)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    encoder = load_encoder(folder, layers=1)
    config = peft.LoraConfig(r=2, lora_alpha=6, target_modules=["query", "dense"], init_lora_weights=False)
    peft.get_peft_model(encoder.model, config).save_pretrained(tmp_path / "adapter")
    code = f"""
import sys
from pathlib import Path
from unified_factuality.models.neural.inference import Pinned, fast_encoder
fast = fast_encoder("", None, Pinned("someone/tiny", "{COMMIT}", 1, Path("{tmp_path}/adapter")))
assert not sys.modules.keys() & {{"torch", "transformers", "peft"}}
print(fast.vectors({SEQUENCES}, {READS}).tolist())
"""
    monkeypatch.setenv("PATH", "")  # no GPU's driver is found
    vectors = np.array(json.loads(subprocess.check_output([sys.executable, "-c", code])))
    assert error_of(vectors, encoder) < 0.03 < 0.3 < error_of(vectors, load_encoder(folder, layers=1))


def test_offline_a_pinned_encoder_that_is_not_here_is_a_clear_error():
    with pytest.raises(UserError, match="cannot load the encoder"):
        fast_encoder("", None, inference.Pinned("someone/tiny", COMMIT))


def test_the_runtime_is_imported_with_telemetry_off_and_the_environment_is_left(tmp_path, monkeypatch):
    inference._runtime()
    (tmp_path / "onnxruntime.py").write_text("import os; told = os.environ.get('ORT_DISABLE_TELEMETRY')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "onnxruntime")
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    assert inference._runtime.__wrapped__().told == "1"
    assert "ORT_DISABLE_TELEMETRY" not in os.environ
