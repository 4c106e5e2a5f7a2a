"""Stand-ins for the architectures of transformers: tiny models with random weights."""

import json
import tempfile
from pathlib import Path

import torch
import transformers as tf
from sentencepiece import SentencePieceTrainer
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

PIECES = ["<unk>", "<s>", "<pad>", "</s>", "<|audio|>", "<|en|>", "<|de|>", "<blank>"]
PIECES += [*(f"▁{word}" for word in "say red green blue grey".split()), "ish", "er", "s"]
SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
IDS = {"bos_token_id": 1, "pad_token_id": 2, "eos_token_id": 3, "vocab_size": len(PIECES)}
ENCODER = SIZES | {"num_attention_heads": 2, "subsampling_conv_channels": 4}
DECODER = SIZES | IDS | {"num_attention_heads": 2, "num_key_value_heads": 2}
CHAT = "{% for m in messages %}{{ m.content }}{% endfor %}"
CANARY_CHAT = "<s><|{{ messages[0].content[1].source_language }}|>"
PARTS_CHAT = "{% for p in messages[0].content %}{{ p.text or '<|audio|>' }}{% endfor %}"


def tokenizer(kind=tf.PreTrainedTokenizerFast, **options):
    made = Tokenizer(models.WordLevel({piece: n for n, piece in enumerate(PIECES)}, "<unk>"))
    made.pre_tokenizer, made.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    named = dict(zip(("unk_token", "bos_token", "pad_token", "eos_token"), PIECES, strict=False))
    return kind(tokenizer_object=made, extra_special_tokens=PIECES[4:8], **named, **options)


def moonshine():
    halves = {"num_hidden_layers": 1, "num_attention_heads": 2}
    sizes = {f"{half}_{key}": n for half in ("encoder", "decoder") for key, n in halves.items()}
    config = tf.MoonshineConfig(hidden_size=16, intermediate_size=16, **sizes, **IDS)
    processor = tf.Wav2Vec2Processor(tf.Wav2Vec2FeatureExtractor(), tokenizer())
    return tf.MoonshineForConditionalGeneration(config), processor


def speech2text():
    with tempfile.TemporaryDirectory() as name:
        pieces, vocabulary = Path(name, "pieces"), Path(name, "vocab.json")
        text = iter(["say red green blue grey"])
        SentencePieceTrainer.train(sentence_iterator=text, model_prefix=pieces, model_type="char")
        vocabulary.write_text(json.dumps({piece: n for n, piece in enumerate(PIECES)}))
        spelling = tf.Speech2TextTokenizer(str(vocabulary), f"{pieces}.model")
    sizes = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "conv_channels": 16}
    model = tf.Speech2TextForConditionalGeneration(tf.Speech2TextConfig(**sizes, **IDS))
    return model, tf.Speech2TextProcessor(tf.Speech2TextFeatureExtractor(), spelling)


def canary():
    config = tf.CanaryConfig(
        encoder_config=ENCODER,
        decoder_config=DECODER | {"head_dim": 8},
        decoder_start_token_id=1,
        **IDS,
    )
    processor = tf.CanaryProcessor(tf.ParakeetFeatureExtractor(), tokenizer(), CANARY_CHAT)
    return tf.CanaryForConditionalGeneration(config), processor


def qwen2_audio():
    audio = {"d_model": 16, "encoder_layers": 1, "encoder_attention_heads": 2, "num_mel_bins": 80}
    config = tf.Qwen2AudioConfig(
        audio_config=audio | {"encoder_ffn_dim": 16}, text_config=DECODER, audio_token_index=4
    )
    marks = {"audio_token": "<|audio|>", "audio_bos_token": "<s>", "audio_eos_token": "<s>"}
    processor = tf.Qwen2AudioProcessor(
        tf.WhisperFeatureExtractor(), tokenizer(), PARTS_CHAT, **marks
    )
    return tf.Qwen2AudioForConditionalGeneration(config), processor


def granite():
    encoder = {"num_layers": 2, "hidden_dim": 16, "num_heads": 2, "dim_head": 8}
    config = tf.GraniteSpeechConfig(
        text_config=DECODER | {"model_type": "granite"},
        encoder_config=encoder,
        projector_config=SIZES
        | {"model_type": "blip_2_qformer", "num_attention_heads": 2, "encoder_hidden_size": 16},
        audio_token_index=4,
        has_lora_adapter=False,
    )
    processor = tf.GraniteSpeechProcessor(
        tf.GraniteSpeechFeatureExtractor(), tokenizer(), chat_template=CHAT
    )
    return tf.GraniteSpeechForConditionalGeneration(config), processor


def parakeet(kind):
    sizes = {"vocab_size": len(PIECES), "decoder_hidden_size": 8, "max_symbols_per_step": 3}
    config = getattr(tf, f"Parakeet{kind}Config")(encoder_config=ENCODER, blank_token_id=7, **sizes)
    model = getattr(tf, f"ParakeetFor{kind}")(config)
    model.generation_config.decoder_start_token_id = 7
    extractor, pieces = tf.ParakeetFeatureExtractor(), tokenizer(tf.ParakeetTokenizer)
    return model, tf.ParakeetProcessor(extractor, pieces, decoder_type=kind.lower())


def parakeet_ctc():
    config = tf.ParakeetCTCConfig(encoder_config=ENCODER, vocab_size=len(PIECES), pad_token_id=2)
    extractor, pieces = tf.ParakeetFeatureExtractor(), tokenizer(tf.ParakeetTokenizer)
    processor = tf.ParakeetProcessor(extractor, pieces, decoder_type="ctc")
    model = tf.ParakeetForCTC(config)
    model.generation_config = tf.GenerationConfig()
    return model, processor


def saved(folder, make, *arguments):
    """Large weights make the words depend on the input. Special tokens are never written."""
    torch.manual_seed(0)
    model, processor = make(*arguments)
    for weights in model.parameters():
        torch.nn.init.normal_(weights, std=0.5)
    durations = range(len(PIECES), len(PIECES) + len(getattr(model.config, "durations", ())))
    model.generation_config.suppress_tokens = [*range(7 if make is parakeet else 8), *durations]
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return model.eval(), processor
