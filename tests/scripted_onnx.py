"""Stand-ins for sherpa-onnx's families. They have the real inputs and outputs, but no hearing:
whatever the audio, they say RED GREEN. Canary and Whisper say only GREEN if asked for German.
"""

import base64

import numpy as np
import onnx
from onnx import numpy_helper, parser

CANARY_PROMPT = "startofcontext startoftranscript emo:undefined pnc nopnc noitn notimestamp"
PIECES = ["<blank>", "<s>", "</s>", "▁RED", "▁GRE", "EN", "<|en|>", "<|de|>", "<|endoftext|>"]
PIECES += [f"<|{name}|>" for name in [*CANARY_PROMPT.split(), "nodiarize"]] + ["<blk>"]
V, START, END, RED, GRE, EN, GERMAN = len(PIECES), 1, 2, 3, 4, 5, 7
LENGTH = "length = Constant<value = int64[1] {7}>()"
SCALING = {"neg_mean": ",".join("0" * 560), "inv_stddev": ",".join("1" * 560)}
STACKING = {"lfr_window_size": 7, "lfr_window_shift": 6, **SCALING}
NEMO = {"subsampling_factor": 8, "normalize_type": "per_feature"}


def scores(*tokens):
    return 9 * np.eye(V, dtype=np.float32)[list(tokens)]


def successors(first, end):
    """Return the scores of the token that follows each token."""
    return scores(*({RED: GRE, GRE: EN, EN: end}.get(n, first) for n in range(V)))


def write(file, graph, metadata=None, **values):
    model = parser.parse_model(f'<ir_version: 8, opset_import: ["": 13]> stand_in {graph}')
    for name, value in values.items():
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
    onnx.helper.set_model_props(model, {k: str(v) for k, v in (metadata or {}).items()})
    onnx.save(model, file)


def ctc(model_type, blank=0, inputs="float[N,T,D] x, int64[N] n", before=(), **metadata):
    def make(folder):
        frames = scores(*before, blank, RED, RED, blank, GRE, EN, *[blank] * 3000)[None]
        graph = f"({inputs}) => (float[1,U,{V}] y, int64[1] length) {{ y = Identity(f) {LENGTH} }}"
        stated = {"model_type": model_type, "vocab_size": V} | metadata
        write(folder / "model.int8.onnx", graph, stated, f=frames)

    return make


def paraformer(folder):
    graph = f"""(float[N,T,D] x, int32[N] n) => (float[1,U,{V}] y, int32[1] count) {{
        y = Identity(f) count = Constant<value = int32[1] {{4}}>() }}"""
    stated = {"model_type": "paraformer", "vocab_size": V} | STACKING
    write(folder / "model.onnx", graph, stated, f=scores(RED, GRE, EN, END)[None])
    tokens = folder / "tokens.txt"
    spelt = tokens.read_text("utf-8").replace("▁GRE", "GRE@@").replace("▁", "")
    tokens.write_text(spelt, "utf-8")


def nemo_transducer(folder, durations=0):
    """With durations, each token lasts two frames."""
    stated = {"model_type": "EncDecRNNTBPEModel", "vocab_size": V - 1, **NEMO}
    stated |= {"pred_rnn_layers": 1, "pred_hidden": 1, "url": "tdt" if durations else ""}
    width, skips = V + durations, np.tile(np.eye(durations, dtype=np.float32)[2:3], (V, 1))
    table = np.hstack([successors(RED, V - 1), skips.reshape(V, durations)])
    graph = f"(float[N,D,T] x, int64[N] n) => (float[1,1,7] y, int64[1] length) {{ y = Identity(f) {LENGTH} }}"  # noqa: E501
    write(folder / "encoder.int8.onnx", graph, stated, f=np.zeros((1, 1, 7), np.float32))
    graph = f"""(int32[1,1] token, int32[1] n, float[1,1,1] h, float[1,1,1] c)
        => (float[1,1,{width}] y, int32[1] m, float[1,1,1] h2, float[1,1,1] c2) {{
        y = Gather(table, token) m = Identity(n) h2 = Identity(h) c2 = Identity(c) }}"""
    write(folder / "decoder.int8.onnx", graph, table=table)
    graph = f"(float[1,1,1] a, float[1,1,{width}] b) => (float[1,1,{width}] y) {{ y = Add(a, b) }}"
    write(folder / "joiner.int8.onnx", graph)


def moonshine(folder):
    graph = "(float[1,T] x) => (float[1,U,1] y) { y = Identity(f) }"
    write(folder / "preprocess.onnx", graph, f=np.zeros((1, 99, 1), np.float32))
    graph = "(float[1,U,1] x, int32[1] n) => (float[1,U,1] y) { y = Identity(x) }"
    write(folder / "encode.int8.onnx", graph)
    for name, state in (("uncached", ""), ("cached", ", float[1,U,1] state")):
        graph = f"""(int32[1,1] token, float[1,U,1] x, int32[1] n{state})
            => (float[1,1,{V}] y, float[1,U,1] kept) {{
            y = Gather(t, token) kept = Identity(x) }}"""
        write(folder / f"{name}_decode.int8.onnx", graph, t=successors(RED, END))


def canary(folder):
    """Its first state remembers whether German was asked for."""
    stated = {"model_type": "EncDecMultiTaskModel", "vocab_size": V, "feat_dim": 128, **NEMO}
    graph = """(float[1,T,D] x, int64[1] n) => (float[1,T,D] y, int64[1] m, int64[1] mask) {
        y = Identity(x) m = Identity(n) mask = Identity(n) }"""
    write(folder / "encoder.onnx", graph, stated)
    states, kept = (", ".join(f"float[1,{s}{n}n,{s}{n}d] {s}{n}" for n in range(6)) for s in "sk")
    graph = f"""(int32[1,2] given, {states}, float[1,T,D] x, int64[1] mask)
        => (float[1,1,{V}] y, {kept}) {{
        token = Gather<axis=1>(given, first)
        so_far = ReduceSum(s0) now = Gather(is_german, token) k0 = Add(so_far, now)
        usual = Gather(t, token) penalty = Mul(k0, red) y = Sub(usual, penalty)
        {" ".join(f"k{n} = Identity(s{n})" for n in range(1, 6))} }}"""
    table = successors(RED, PIECES.index("<|endoftext|>")) + scores(GRE) / 2
    is_german = scores(GERMAN).reshape(V, 1)
    write(folder / "decoder.onnx", graph, first=[0], t=table, is_german=is_german, red=scores(RED))


def whisper(folder):
    stated = {"model_type": "whisper-tiny", "n_mels": 80, "n_vocab": V, "n_text_ctx": 448}
    stated |= {"n_text_layer": 1, "n_text_state": 1, "sot": START, "eot": END, "is_multilingual": 1}
    stated |= dict.fromkeys(
        ("blank_id", "translate", "transcribe", "no_timestamps", "no_speech"), 0
    )
    stated |= {"sot_sequence": "1,6,0", "all_language_tokens": "6,7", "all_language_codes": "en,de"}
    graph = (
        "(float[1,D,T] x) => (float[1,D,T] k, float[1,D,T] v) { k = Identity(x) v = Identity(x) }"
    )
    write(folder / "tiny-encoder.onnx", graph, stated)
    graph = f"""(int64[1,N] tokens, float[1,1,448,1] k, float[1,1,448,1] v, float[1,D,T] a,
        float[1,D,T] b, int64[1] offset) => (float[1,N,{V}] y, float[1,1,448,1] k2,
        float[1,1,448,1] v2) {{
        marks = Gather(is_german, tokens) asked = ReduceSum(marks) penalty = Mul(asked, red)
        usual = Gather(t, tokens) y = Sub(usual, penalty) k2 = Identity(k) v2 = Identity(v) }}"""
    values = {"t": successors(RED, END) + scores(GRE) / 2, "red": scores(RED)}
    write(folder / "tiny-decoder.onnx", graph, is_german=scores(GERMAN)[0], **values)
    (folder / "tokens.txt").unlink()
    coded = (base64.b64encode(piece.replace("▁", " ").encode()).decode() for piece in PIECES)
    (folder / "tiny-tokens.txt").write_text("".join(f"{c} {n}\n" for n, c in enumerate(coded)))


LANGUAGES = {f"lang_{code}": 0 for code in "auto zh en ja ko yue".split()}
STAND_INS = {
    "nemo-transducer": nemo_transducer,
    "nemo-transducer.tdt": lambda folder: nemo_transducer(folder, durations=3),
    "nemo-ctc": ctc("EncDecHybridRNNTCTCBPEModel", V - 1, **NEMO),
    "zipformer-ctc": ctc("zipformer2_ctc", V - 1),
    "wenet-ctc": ctc("wenet_ctc", V - 1, subsampling_factor=4),
    "sense-voice": ctc(
        "sense_voice_ctc",
        inputs="float[N,T,D] x, int32[N] n, int32[N] language, int32[N] written",
        before=(6, 7, 8, 9),  # its language, emotion, event and style
        **STACKING | LANGUAGES | {"normalize_samples": 0, "with_itn": 0, "without_itn": 0},
    ),
    "paraformer": paraformer,
    "moonshine": moonshine,
    "canary": canary,
    "whisper": whisper,
}


def write_stand_in(name, parent):
    (folder := parent / name).mkdir(parents=True)
    tokens = "".join(f"{piece} {number}\n" for number, piece in enumerate(PIECES))
    (folder / "tokens.txt").write_text(tokens, "utf-8")
    STAND_INS[name](folder)
    return folder
