"""Build a network for ONNX Runtime, one layer at a time."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from talkprint.errors import UserError
from talkprint.pretrained.onnx_sessions import open_session
from talkprint.pretrained.weights import Weights, read_weights

Value = str  # the name of a tensor in the graph
Floats = NDArray[np.float32]
Network = Callable[..., Floats]  # takes its inputs by name

CONTRIB = "com.microsoft"  # the domain of ONNX Runtime's own operators
OPERATOR_SETS = [helper.make_opsetid("", 21), helper.make_opsetid(CONTRIB, 1)]
IR_VERSION = 10
LARGE_BYTES = 4096
STEPS, INPUT_ZERO, TINY = 127, np.uint8(128), 1e-20
SMOOTHING = 0.75
HEADROOM = 1.3  # beyond the range of a channel's examples
FIX = "Download or save the model again."


def load_weights(folder: Path, body: str) -> Weights:
    """A model with a head puts the name of its `body` before those of the other weights."""
    try:
        weights = read_weights(folder)
    except ValueError as error:
        raise UserError(f"The model in {folder} did not load ({error}). {FIX}") from None
    return {name.removeprefix(f"{body}."): values for name, values in weights.items()}


class Rounded(NamedTuple):
    """A matrix in 8 bits with no scale for each row. It stands for `whole * factors + centres`."""

    whole: Sequence[Any]  # as `Graph.whole_product` takes it
    factors: Floats
    centres: Floats


class Graph:
    """Activations are matrices, with a row for each token or frame of a batch.

    If a network is `unbatched`, a layer norm's rows share one scale, which is quicker.
    """

    def __init__(self, weights: Weights, int8: bool, unbatched: bool = False) -> None:
        self._weights, self.int8, self._unbatched = weights, int8, unbatched
        self._inputs: list[Any] = []
        self._nodes: list[Any] = []
        self._constants: dict[Value, np.ndarray] = {}
        self._quantised: dict[Value, tuple[Value, Value]] = {}
        self._rounded: dict[Value, Rounded] = {}
        self._evened: dict[Value, tuple[Value, Floats]] = {}

    def has(self, name: str) -> bool:
        return name in self._weights

    def weight(self, name: str) -> Floats:
        if not self.has(name):
            raise UserError(f"The model's weights lack {name}. {FIX}")
        return self._weights[name].astype(np.float32, copy=False)

    def input(self, name: str, dtype: type, *shape: str | int) -> Value:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def op(self, kind: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Value:
        """Add an operator, and return its first output. Numbers and arrays become constants."""
        return self._add(kind, inputs, outputs, attributes)[0]

    def _add(self, kind: str, inputs: Any, outputs: int, attributes: dict[str, Any]) -> list[Value]:
        names = [x if isinstance(x, Value) else self.constant(x) for x in inputs]
        results = [f"{kind}_{len(self._nodes)}_{n}" for n in range(outputs)]
        self._nodes.append(helper.make_node(kind, names, results, **attributes))
        return results

    def constant(self, values: Any) -> Value:
        name = f"constant_{len(self._constants)}"
        dtype = np.float32 if isinstance(values, float) else None
        self._constants[name] = np.asarray(values, dtype, order="C")
        return name

    def linear(self, x: Value, name: str, exact: bool = False) -> Value:
        weight = self.weight(f"{name}.weight")
        if x in self._rounded and not exact:
            whole, factors, centres = self._rounded[x]
            bias = self.weight(f"{name}.bias") + weight @ centres
            return self.whole_product(whole, weight * factors, bias)
        return self.add_bias(self.product(x, weight, exact), name)

    def add_bias(self, x: Value, name: str) -> Value:
        return self.op("Add", x, self.weight(f"{name}.bias")) if self.has(f"{name}.bias") else x

    def product(self, x: Value, weight: Floats, exact: bool = False) -> Value:
        """Multiply by a matrix that has a row for each output."""
        if exact or not self.int8:
            return self.op("FusedMatMul", x, weight, transB=1, domain=CONTRIB)
        if x in self._evened:
            x, factors = self._evened[x]
            weight = weight * factors
        rows, row_steps = self._quantise_rows(x)
        return self.op("Mul", self.whole_product([rows, 1.0, INPUT_ZERO], weight), row_steps)

    def unsigned_product(self, x: Value, weight: Floats) -> Value:
        """Multiply in 8 bits, which are twice as fine if no value of `x` is negative."""
        column = self.op("Mul", self.op("Max", self.op("ReduceMax", x, [1]), TINY), 1 / 255)
        rows = self.op("QuantizeLinear", x, self.op("Squeeze", column, [1]), axis=0)
        return self.op("Mul", self.whole_product([rows, 1.0, np.uint8(0)], weight), column)

    def whole_product(self, x: Sequence[Any], weight: Floats, bias: Floats | None = None) -> Value:
        """`x` is a matrix of bytes, the step that they all share, and the byte that means 0."""
        (rows, step, zero), (whole, steps) = x, quantised(weight)
        added = () if bias is None else ("", bias)
        operands = rows, whole.T, step, steps, zero, *added
        return self.op("MatMulIntegerToFloat", *operands, domain=CONTRIB)

    def quantise_whole(self, x: Value) -> list[Value]:
        return self._add("DynamicQuantizeLinear", [x], 3, {})

    def _quantise_rows(self, x: Value) -> tuple[Value, Value]:
        """Give each row its own scale, so that neither a loud frame nor the batch can change it."""
        if x not in self._quantised:
            lowest, highest = (self.op(kind, x, [1]) for kind in ("ReduceMin", "ReduceMax"))
            peaks = self.op("Max", highest, self.op("Neg", lowest), TINY)
            column = self.op("Mul", peaks, 1 / STEPS)
            steps = self.op("Squeeze", column, [1])
            zeros = self.op("Expand", INPUT_ZERO, self.op("Shape", steps))
            self._quantised[x] = self.op("QuantizeLinear", x, steps, zeros, axis=0), column
        return self._quantised[x]

    def layer_norm(
        self, x: Value, name: str, epsilon: float, examples: Floats | None = None
    ) -> Value:
        """Rows of `examples` of the result let int8 fix its scales beforehand, which is quicker."""
        scale, shift = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        y = self.op("LayerNormalization", x, scale, shift, epsilon=epsilon)
        if self.int8 and examples is not None:
            self._rounded[y] = self._round_like(y, examples)
        elif self.int8:
            factors = _evening(np.hypot(scale, shift))
            evened = self.op("Mul", y, 1 / factors)
            self._evened[y] = evened, factors
            if self._unbatched:
                whole = self.quantise_whole(evened)
                self._rounded[y] = Rounded(whole, factors, np.zeros_like(factors))
        return y

    def _round_like(self, x: Value, examples: Floats) -> Rounded:
        lowest, highest = examples.min(axis=0), examples.max(axis=0)
        centres, reaches = (highest + lowest) / 2, (highest - lowest) / 2 * HEADROOM + TINY
        factors = _evening(reaches)
        evened = self.op("Mul", self.op("Sub", x, centres), 1 / factors)
        step = float((reaches / factors).max()) / STEPS
        whole = self.op("QuantizeLinear", evened, step, INPUT_ZERO)
        return Rounded([whole, step, INPUT_ZERO], factors, centres)

    def windows(self, x: Value, size: int, stride: int) -> Value:
        """Return a row for each place of a convolution, which holds `size` rows of `x`."""
        stop = self.op("Sub", self.op("Squeeze", self.op("Shape", x, end=1)), size - 1)
        firsts = self.op("Unsqueeze", self.op("Range", 0, stop, stride), [1])
        return self.op("Flatten", self.op("Gather", x, self.op("Add", firsts, np.arange(size))))

    def gelu(self, x: Value) -> Value:
        return self.op("Gelu", x)

    def attention(self, parts: list[Value], shape: Any, heads: int) -> Value:
        """`parts` are the queries, keys and values, and `shape` is (sequences, length, -1)."""
        batched = (self.op("Reshape", part, shape) for part in parts)
        mixed = self.op("MultiHeadAttention", *batched, num_heads=heads, domain=CONTRIB)
        return self.op("Flatten", mixed, axis=2)

    def compile(self, output: Value, threads: int | None = None) -> Network:
        network = self.compile_several([output], threads)
        return lambda **inputs: network(**inputs)[0]

    def compile_several(
        self, results: Sequence[Value], threads: int | None = None
    ) -> Callable[..., list[Floats]]:
        # Large arrays are passed beside the model, which could not be over 2 GB with them.
        large = {name: x for name, x in self._constants.items() if x.nbytes > LARGE_BYTES}
        constants = [
            _placeholder(name, values) if name in large else numpy_helper.from_array(values, name)
            for name, values in self._constants.items()
        ]
        outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in results]
        graph = helper.make_graph(self._nodes, "network", self._inputs, outputs, constants)
        model = helper.make_model(graph, opset_imports=OPERATOR_SETS, ir_version=IR_VERSION)
        session = open_session(model.SerializeToString(), "cpu", large, threads)
        return lambda **inputs: session.run(None, inputs)


def _evening(sizes: Floats) -> Floats:
    """Return how far to turn each channel down, and its weights up, as in SmoothQuant.

    A large channel would otherwise use up a row's 8 bits.
    """
    return np.maximum(sizes / np.median(sizes), 1) ** SMOOTHING


def quantised(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Return whole numbers and each row's step: the finest that gives the same sums on every CPU.

    One without VNNI, such as Zen 3, adds the products of each two neighbouring weights in 16 bits.
    With inputs of up to 255, that saturates unless the two add up to 128 at most.
    """
    pairs = weight[:, :-1:2] + weight[:, 1::2]
    largest = np.maximum(*(np.maximum(w.max(axis=1), -w.min(axis=1)) for w in (weight, pairs)))
    steps = np.maximum(largest, TINY) / STEPS  # rounding adds at most one step to a pair
    return np.rint(weight / steps[:, None]).astype(np.int8), steps


def _placeholder(name: str, values: np.ndarray) -> TensorProto:
    kind = helper.np_dtype_to_tensor_dtype(values.dtype)
    tensor = TensorProto(name=name, data_type=kind, dims=values.shape)
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="memory")
    return tensor
