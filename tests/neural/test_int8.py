import os
import subprocess
import sys

import pytest
import torch

from tests.neural.tiny import tiny_encoder
from unified_factuality.models.neural import int8
from unified_factuality.models.neural.loading import load_encoder

TEXTS = ["John refused to go.", "She may have left early"]


@pytest.fixture
def encoder(tmp_path):
    encoder = load_encoder(tiny_encoder(tmp_path, TEXTS))
    if not int8.suits(encoder):
        pytest.skip("int8 is for x86 CPUs without AMX")
    return encoder


def test_a_very_large_feature_does_not_drown_the_others(encoder):
    torch.manual_seed(0)
    linear, values = torch.nn.Linear(256, 64), torch.randn(50, 256)
    values[:, 7] += 300
    values[0] = 0
    errors = int8.Int8Linear(linear, values[:5])(values) - linear(values)
    assert 0 < errors.abs().max() < 0.05


def test_the_copy_is_close_to_the_encoder_which_stays_as_it_was(encoder):
    sequences = [encoder.window(tokens) for tokens in encoder.tokenise(TEXTS)]
    with torch.no_grad():
        before, rounded = encoder.eval().first(sequences), int8.in_int8(encoder, encoder)
        assert 0 < (rounded.first(sequences) - before).abs().max() < 0.1
        assert torch.equal(encoder.first(sequences), before)
        assert rounded(sequences, [[], []]).shape == (0, 32)


@pytest.mark.parametrize("instructions", ["AVX2", "ALL"])
def test_the_largest_products_do_not_overflow(encoder, instructions):
    code = """
import torch
from unified_factuality.models.neural.int8 import Int8Linear
linear, values = torch.nn.Linear(256, 64), torch.ones(40, 256)
torch.nn.init.ones_(linear.weight)
torch.testing.assert_close(Int8Linear(linear, values)(values), linear(values))
"""
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"ONEDNN_MAX_CPU_ISA": instructions}, check=True)


def test_asking_for_fp32_turns_it_off(encoder, monkeypatch):
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "no")
    assert not int8.suits(encoder)
