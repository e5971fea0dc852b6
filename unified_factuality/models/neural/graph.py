"""Writes a BERT-like encoder as an ONNX graph whose matrix products are in 8-bit integers."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from unified_factuality.models.neural.weights import WORDS, Array, Weights, first_position

# Only to see which features run large. They are much the same for any text.
_PROBES = [
    "Officials said on Monday that the company had not agreed to sell its 40% stake, but talks may resume.",
    '"I don\'t think she ever knew," he wrote (in 1998), after the storm destroyed the old harbour.',
    "Will they try again? 他们没有证实这个消息。",
]
_RUNTIME = "com.microsoft"  # ONNX Runtime's own operators
_TINY = np.float32(1e-12)


def graph_of(weights: Weights, session_of: Callable[[bytes], Any]) -> bytes:
    """It takes the `words` (embeddings) of sentences of one length, [sentences, length, width], to their vectors."""
    final = _Graph(weights, _feature_sizes(weights, session_of))
    return final.serialised([final.output])


def overflow_check() -> bytes:
    """A graph that multiplies 64 `words` by the largest weight and adds them up."""
    node = helper.make_node("MatMulInteger", ["words", "weights"], ["sums"])
    weights = numpy_helper.from_array(np.full((64, 64), 127, np.int8), "weights")
    given = helper.make_tensor_value_info("words", TensorProto.UINT8, None)
    taken = helper.make_tensor_value_info("sums", TensorProto.INT32, None)
    return _serialised(helper.make_graph([node], "check", [given], [taken], [weights]))


def _serialised(graph: Any) -> bytes:
    versions = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)]
    content: bytes = helper.make_model(graph, ir_version=9, opset_imports=versions).SerializeToString()
    return content


def _feature_sizes(weights: Weights, session_of: Callable[[bytes], Any]) -> dict[str, Array]:
    """Each feature's root mean square after each layer norm, as a draft of the graph finds it in the probes."""
    draft = _Graph(weights, {})
    session = session_of(draft.serialised(draft.norms))
    sequences = [weights.tokeniser.window(tokens) for tokens in weights.tokeniser.tokenise(_PROBES)]
    outputs = [session.run(None, {"words": weights.arrays[WORDS][None, ids]}) for ids in sequences]
    seen = np.concatenate(outputs, axis=2)[:, 0]  # [norms, tokens, width]
    return {name: _column_sizes(values) for name, values in zip(draft.norms, seen, strict=True)}


def _column_sizes(matrix: Array) -> Array:
    sizes: Array = np.sqrt(np.square(matrix).mean(0)) + _TINY
    return sizes


class _Graph:
    """The methods add nodes, and return the names of their outputs. `sizes` is from `_feature_sizes`, or empty."""

    def __init__(self, weights: Weights, sizes: dict[str, Array]) -> None:
        self.config, self.arrays, self.sizes = weights.config, weights.arrays, sizes
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.norms: list[str] = []
        places = self.arrays["embeddings.position_embeddings.weight"][first_position(self.config) :]
        places = places + self.arrays["embeddings.token_type_embeddings.weight"][0]
        length = self.add("Shape", "words", start=1, end=2)
        hidden = self.add_and_norm("words", self.add("Slice", places, np.array([0]), length), "embeddings")
        for index in range(self.config.num_hidden_layers):
            hidden = self.layer(hidden, f"encoder.layer.{index}")
        self.output = hidden

    def add(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        """An input is a name, or else a constant."""
        names = []
        for value in inputs:
            if isinstance(value, str):
                names.append(value)
            else:
                names.append(f"constant{len(self.constants)}")
                self.constants.append(numpy_helper.from_array(np.asarray(value), names[-1]))
        output = output or f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def layer(self, hidden: str, name: str) -> str:
        maps = self.linear(hidden, [f"{name}.attention.self.{each}" for each in ("query", "key", "value")])
        mixed = self.add("MultiHeadAttention", *maps, domain=_RUNTIME, num_heads=self.config.num_attention_heads)
        (attended,) = self.linear(mixed, [f"{name}.attention.output.dense"])
        hidden = self.add_and_norm(attended, hidden, f"{name}.attention.output")
        wide = self.add("Gelu", *self.linear(hidden, [f"{name}.intermediate.dense"]))
        (narrow,) = self.linear(wide, [f"{name}.output.dense"], zero=16)  # GELU goes only just below 0
        return self.add_and_norm(narrow, hidden, f"{name}.output")

    def add_and_norm(self, values: str, residual: str, name: str) -> str:
        weight, bias = self.arrays[f"{name}.LayerNorm.weight"], self.arrays[f"{name}.LayerNorm.bias"]
        total = self.add("Add", values, residual)
        self.norms.append(name)
        return self.add("LayerNormalization", total, weight, bias, output=name, epsilon=self.config.layer_norm_eps)

    def linear(self, values: str, names: Sequence[str], zero: int = 128) -> list[str]:
        """Linear maps of the same input. Each row of a matrix is rounded on its own scale."""
        matrices = [self.arrays[f"{name}.weight"] for name in names]
        if values in self.sizes:
            # A few features are far larger than the rest, which their scale would round to nothing.
            # They are shrunk, and their weights grown to match, as in SmoothQuant.
            sizes = np.maximum(self.sizes[values], np.median(self.sizes[values]))
            factors = np.sqrt(sizes / _column_sizes(np.concatenate(matrices)))
            values = self.add("Mul", values, 1 / factors)
            matrices = [matrix * factors for matrix in matrices]
        levels, token_steps = self.rounded(values, zero)
        outputs = []
        for name, matrix in zip(names, matrices, strict=True):
            steps = np.abs(matrix).max(1) / 127 + _TINY
            integers = (matrix / steps[:, None]).round().astype(np.int8).T
            inputs = levels, integers, np.float32(1), steps, np.uint8(zero)
            product = self.add("Mul", self.add("MatMulIntegerToFloat", *inputs, domain=_RUNTIME), token_steps)
            outputs.append(self.add("Add", product, self.arrays[f"{name}.bias"]))
        return outputs

    def rounded(self, values: str, zero: int) -> tuple[str, str]:
        """Levels from 0 to 255, of which `zero` stands for 0, and each token's step between two levels."""
        features = np.array([-1])
        above = self.add("Mul", self.add("ReduceMax", values, features), np.float32(1 / (255 - zero)))
        below = self.add("Mul", self.add("ReduceMin", values, features), np.float32(-1 / zero))
        steps = self.add("Max", above, below, _TINY)
        return self.add("QuantizeLinear", self.add("Div", values, steps), np.float32(1), np.uint8(zero)), steps

    def serialised(self, outputs: Sequence[str]) -> bytes:
        given, *taken = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("words", *outputs))
        return _serialised(helper.make_graph(self.nodes, "encoder", [given], taken, self.constants))
