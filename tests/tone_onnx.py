"""A stand-in for a transducer exported for sherpa-onnx, which hears tones."""

import numpy as np
import onnx
from onnx import numpy_helper, parser
from tone_pieces import PIECES, TOKENS, encoder_weights, penalties

GRAPHS = {
    "encoder": """(float[N,T,80] x, int64[N] x_lens) => (float[N,U,6] out, int64[N] out_lens) {
        frames = Slice(x, zero, end, one, four)
        product = MatMul(frames, weights)
        out = Add(product, bias)
        out_lens = Div(x_lens, four)
    }""",
    "decoder": """(int64[N,2] y) => (float[N,6] out) {
        last = Gather<axis=1>(y, second)
        out = Gather(penalties, last)
    }""",
    "joiner": "(float[N,6] a, float[N,6] b) => (float[N,6] logit) { logit = Add(a, b) }",
}


def write_sherpa_model(folder):
    folder.mkdir()
    (folder / "tokens.txt").write_text(TOKENS, "utf-8")
    values = dict(zip(("weights", "bias"), encoder_weights(PIECES), strict=True))
    values |= {"zero": [0], "end": [10**9], "one": [1], "four": [4], "second": 1}
    values["penalties"] = penalties(PIECES)
    for name, graph in GRAPHS.items():
        model = parser.parse_model(f'<ir_version: 8, opset_import: ["": 13]> {name} {graph}')
        used = {source for node in model.graph.node for source in node.input} & values.keys()
        model.graph.initializer.extend(
            numpy_helper.from_array(np.asarray(values[key]), key) for key in sorted(used)
        )
        onnx.helper.set_model_props(model, {"vocab_size": "6", "context_size": "2"})
        onnx.save(model, folder / f"{name}-epoch-1.onnx")
    return folder
