import json
import shutil
from copy import deepcopy

import numpy as np
import pytest
import torch
from huggingface_hub.utils import are_progress_bars_disabled, disable_progress_bars, enable_progress_bars
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file
from torch.nn import functional
from transformers import AutoConfig, AutoModel
from transformers.utils import logging

from tests.neural.tiny import tiny_encoder
from unified_factuality.errors import UserError
from unified_factuality.models.neural import packed, text_encoder
from unified_factuality.models.neural.hardware import has_bf16, seed_all
from unified_factuality.models.neural.loading import load_encoder, load_heads, save_network
from unified_factuality.models.neural.text_encoder import TextEncoder
from unified_factuality.models.neural.tokens import runs_of
from unified_factuality.schema.records import Span

TEXTS = ["John refused to go.", "他没有去北京。", "She may have left [SEP] early"]
# In place of bf16's rounding, where the hardware has it.
LOOSE = {"atol": 0.1, "rtol": 0.1} if has_bf16(torch.device("cpu")) else {}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("tiny"), TEXTS)


@pytest.fixture(scope="module", params=["bert", "roberta", "xlm-roberta", "distilbert", "modernbert"])
def any_encoder(request, folder):
    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}
    ids = {"pad_token_id": 1, "bos_token_id": 2, "eos_token_id": 3, "cls_token_id": 2, "sep_token_id": 3}
    config = AutoConfig.for_model(request.param, vocab_size=200, initializer_range=0.3, **sizes, **ids)
    torch.manual_seed(0)
    encoder = TextEncoder(AutoModel.from_config(config), load_encoder(folder).tokenizer).eval()
    assert encoder.packs == (request.param in ("bert", "roberta", "xlm-roberta"))
    return encoder


@st.composite
def inputs(draw):
    sequences = draw(st.lists(st.lists(st.integers(2, 49), min_size=1, max_size=30), min_size=1, max_size=5))
    return sequences, [draw(st.lists(st.integers(0, len(ids) - 1), max_size=4)) for ids in sequences]


def gradients(encoder, vectors):
    encoder.zero_grad()
    (vectors * torch.arange(vectors.numel()).view_as(vectors).cos()).sum().backward()
    return {name: p.grad.clone() for name, p in encoder.named_parameters() if p.grad is not None and p.grad.any()}


@given(inputs())
def test_outputs_and_gradients_are_those_of_the_plain_model_on_each_sentence_alone(any_encoder, drawn):
    sequences, reads = drawn
    alone = [
        any_encoder.model(torch.tensor([ids])).last_hidden_state[0][read] for ids, read in zip(*drawn, strict=True)
    ]
    ours = any_encoder(sequences, reads)
    torch.testing.assert_close(ours, torch.cat(alone), atol=1e-4, rtol=1e-4)
    expected, found = gradients(any_encoder, torch.cat(alone)), gradients(any_encoder, ours)
    for name in expected | found:
        assert (expected.get(name, 0) - found.get(name, 0)).abs().max() < 1e-3, name


@given(inputs())
def test_in_bf16_the_outputs_are_as_close_as_the_plain_models_and_are_fp32(any_encoder, drawn):
    def plain():
        return torch.cat([any_encoder.model(torch.tensor([ids]))[0][0][read] for ids, read in zip(*drawn, strict=True)])

    with torch.no_grad():
        exact = plain()
        with torch.autocast("cpu", torch.bfloat16):
            ours, theirs = any_encoder(*drawn), plain()
    assert ours.dtype == torch.float32
    assert (ours - exact).norm() <= 2 * (theirs - exact).norm() + 0.02 * exact.norm()


@given(inputs())
def test_a_gpus_fused_attention_is_the_same(any_encoder, drawn):
    plain = any_encoder(*drawn)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packed, "_mix_plainly", functional.scaled_dot_product_attention)
        fused = any_encoder(*drawn)
    torch.testing.assert_close(fused, plain, atol=1e-4, rtol=1e-4)


def test_cudnns_attention_is_off_while_the_encoder_runs_and_only_then(any_encoder, monkeypatch):
    monkeypatch.setattr(text_encoder, "_TOKENS_TRAINING", 3)
    seen = []
    with any_encoder.model.embeddings.register_forward_hook(
        lambda *_: seen.append(torch.backends.cuda.cudnn_sdp_enabled())
    ):
        gradients(any_encoder, any_encoder.first([[2, 5, 3], [2, 6, 3]]))
    assert seen == [False] * 3  # two parts, of which the first is computed again
    assert torch.backends.cuda.cudnn_sdp_enabled()


def dropout_from_another_generator(values, rate, *_):
    """NumPy's generator stands in for a GPU's, which `checkpoint` does not always save."""
    return values * torch.from_numpy(np.random.random(values.shape) > rate)


@pytest.mark.parametrize("dropout", [functional.dropout, dropout_from_another_generator])
def test_a_batch_too_large_to_keep_is_computed_again_with_the_same_dropout(folder, monkeypatch, dropout):
    encoder = load_encoder(folder).train()
    sequences = [encoder.window(tokens) for tokens in encoder.tokenise(TEXTS)]
    monkeypatch.setattr(functional, "dropout", dropout)
    monkeypatch.setattr(text_encoder, "_TOKENS_TRAINING", 10)
    seed_all(0)
    again = gradients(encoder, encoder.first(sequences))
    monkeypatch.setattr(text_encoder, "checkpoint", lambda call, *arguments, **_: call(*arguments))
    seed_all(0)
    torch.testing.assert_close(again, gradients(encoder, encoder.first(sequences)))


def test_remembered_frozen_layers_change_nothing_and_are_not_run_again(folder):
    encoder = load_encoder(folder).eval()
    encoder.freeze(0.5)
    sequences = [encoder.window(tokens) for tokens in encoder.tokenise(TEXTS)]
    expected, calls = encoder.first(sequences), []
    with encoder.remembering(sequences[:2]):
        torch.testing.assert_close(encoder.first(sequences), expected, **LOOSE)
        encoder.model.encoder.layer[0].intermediate.register_forward_hook(lambda *_: calls.append(1))
        encoder.first(sequences[:2])
    assert not calls
    assert all(".layer.1." in name for name in gradients(encoder, expected))


def test_freezing_works_on_any_architecture(any_encoder):
    any_encoder.freeze(1 / 3)
    frozen = [name for name, p in any_encoder.named_parameters() if not p.requires_grad]
    any_encoder.freeze(0)
    assert any(".0." in name for name in frozen)
    assert all(".0." in name or "embeddings" in name for name in frozen)


def test_loading_is_silent_and_leaves_logging_bars_and_the_random_state(folder, tmp_path, capfd):
    save_network(encoder := load_encoder(folder), encoder, tmp_path)  # without a pooler, which loading then draws
    disable_progress_bars("mine")
    before = logging.get_verbosity(), logging.is_progress_bar_enabled(), torch.get_rng_state().tolist()
    capfd.readouterr()
    load_encoder(tmp_path)
    assert (logging.get_verbosity(), logging.is_progress_bar_enabled(), torch.get_rng_state().tolist()) == before
    assert are_progress_bars_disabled("mine") and capfd.readouterr() == ("", "")
    enable_progress_bars("mine")


def test_special_tokens_and_broken_characters_in_a_text_are_text(folder):
    encoder = deepcopy(load_encoder(folder))
    marked, broken, chinese = encoder.tokenise([TEXTS[2], "go \ud800 John", TEXTS[1]])
    assert encoder.tokenizer.sep_token_id not in marked.ids
    assert (broken.starts[-1], broken.ends[-1]) == (5, 9)
    assert chinese.under(Span(1, 3)) == range(1, 3)


def test_a_long_text_is_cut_around_a_token(folder):
    encoder = load_encoder(folder)
    (tokens,) = encoder.tokenise(["to " * 500 + "John " + "to " * 500])
    window = encoder.window(tokens, around=500)
    assert len(window) == 64 and window[32] == tokens.ids[500]
    assert encoder.first([window]).shape == (1, 32) and encoder.first([]).shape == (0, 32)


@given(st.lists(st.integers(0, 9)), st.integers(1, 12))
def test_runs_cover_everything_once_within_their_budget(sizes, budget):
    runs = [sizes[run] for run in runs_of(sizes, budget)]
    assert [size for run in runs for size in run] == sizes
    assert all(len(run) == 1 or 0 <= sum(run) <= budget for run in runs)


def test_an_encoder_cut_short_keeps_its_lower_layers_and_saves_so(any_encoder, tmp_path):
    save_network(any_encoder, any_encoder, tmp_path / "whole")
    cut = load_encoder(tmp_path / "whole", layers=2)
    save_network(cut, cut, tmp_path / "cut")
    ids = torch.tensor([[2, 7, 9, 3]])
    whole, short = (
        model(ids, output_hidden_states=True).hidden_states
        for model in (any_encoder.model, load_encoder(tmp_path / "cut").model)
    )
    assert (len(whole), len(short)) == (4, 3)
    torch.testing.assert_close(short[:2], whole[:2])
    assert load_encoder(tmp_path / "whole", layers=9).model.config.num_hidden_layers == 3


def test_a_saved_network_loads_as_an_encoder_and_whole(folder, tmp_path):
    def build(source, outputs=2):
        return torch.nn.ModuleDict({"text": load_encoder(source), "head": torch.nn.Linear(32, outputs)})

    network = build(folder)
    save_network(network, network.text, tmp_path)
    load_heads(copy := build(tmp_path), tmp_path)
    torch.testing.assert_close(copy.state_dict(), network.state_dict())
    assert {path.suffix for path in tmp_path.rglob("*.*")} == {".json", ".safetensors"}
    with pytest.raises(UserError, match="do not fit"):
        load_heads(build(tmp_path, 3), tmp_path)


def lose_a_weight(folder):
    weights = load_file(folder / "model.safetensors")
    save_file({k: v.clone() for k, v in weights.items() if "layer.1.output" not in k}, folder / "model.safetensors")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "config.json").unlink(), "no config.json"),
        (lambda folder: (folder / "config.json").write_text("{"), "cannot load the encoder"),
        (lambda folder: (folder / "config.json").write_text(json.dumps({"model_type": "t5"})), "has a decoder"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "cannot load the encoder"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "tokenizer"),
        (lose_a_weight, "lacks 4 of its weights"),
        (shutil.rmtree, "cannot load the encoder"),
    ],
)
def test_a_bad_encoder_is_one_clear_error(folder, tmp_path, damage, message):
    damage(copy := shutil.copytree(folder, tmp_path / "copy"))
    with pytest.raises(UserError, match=message):
        load_encoder(copy)
