"""Checkpoints of a few kilobytes with random weights, as Hugging Face stores them."""

import json

import numpy as np
from safetensors.numpy import save_file

WORDS = ["<pad>", "</s>", "<unk>", "<s>", "where", "is", "ana", "in", "lisbon", "tea"]
ROWS, WIDTH, INNER, LAYERS, HEADS = len(WORDS) + 2, 16, 32, 2, 2
EMBEDDER, RERANKER, SPANS, WRITER = (
    "BertModel",
    "BertForSequenceClassification",
    "RobertaForQuestionAnswering",
    "T5ForConditionalGeneration",
)


def save(folder, architecture, seed=0, **config):
    """Writes the three files of a model into `folder`, and returns its tensors."""
    folder.mkdir(exist_ok=True)
    random = np.random.default_rng(seed)
    own, tensors = _t5(random) if architecture == WRITER else _encoder(random, architecture)
    config = {"architectures": [architecture], "vocab_size": ROWS} | own | config
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8")
    (folder / "tokenizer.json").write_text(json.dumps(_tokenizer(architecture)), encoding="utf-8")
    save_tensors(folder, tensors)
    return tensors


def save_tensors(folder, tensors):
    save_file(
        {name: tensor.astype(np.float32) for name, tensor in tensors.items()}, folder / "model.safetensors"
    )


def _encoder(random, architecture):
    family = "bert" if architecture.startswith("Bert") else "roberta"
    root = "" if architecture.endswith("Model") else f"{family}."
    tables = {"word": ROWS, "position": 514, "token_type": 2}
    tensors = {
        f"{root}embeddings.{name}_embeddings.weight": random.normal(size=(rows, WIDTH))
        for name, rows in tables.items()
    }
    square, norms = (WIDTH, WIDTH), [f"{root}embeddings.LayerNorm"]
    if architecture.endswith("Answering"):
        linears = {"qa_outputs": (2, WIDTH)}
    elif family == "bert":
        linears = {f"{root}pooler.dense": square, "classifier": (1, WIDTH)}
    else:
        linears = {"classifier.dense": square, "classifier.out_proj": (1, WIDTH)}
    for layer in (f"{root}encoder.layer.{number}" for number in range(LAYERS)):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            linears[f"{layer}.attention.{name}"] = square
        linears |= {f"{layer}.intermediate.dense": (INNER, WIDTH), f"{layer}.output.dense": (WIDTH, INNER)}
        norms += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
    for name, shape in linears.items():
        tensors[f"{name}.weight"] = random.normal(0, 0.25, shape)
        tensors[f"{name}.bias"] = random.normal(0, 0.25, shape[0])
    for name in norms:
        tensors[f"{name}.weight"], tensors[f"{name}.bias"] = random.normal([[1], [0]], 0.2, (2, WIDTH))
    model_type = "xlm-roberta" if architecture.startswith("XLM") else family
    config = {"model_type": model_type, "num_hidden_layers": LAYERS, "num_attention_heads": HEADS}
    return config | {"pad_token_id": 0, "layer_norm_eps": 1e-12, "hidden_act": "gelu"}, tensors


def _t5(random):
    """Its layers add so little that each token decides the next, and it always writes "in lisbon"."""
    tensors = {"shared.weight": np.eye(ROWS, WIDTH), "lm_head.weight": np.zeros((ROWS, WIDTH))}
    for token, following in [("<pad>", "in"), ("in", "lisbon"), ("lisbon", "</s>")]:
        tensors["lm_head.weight"][WORDS.index(following), WORDS.index(token)] = 3
    for stack, kinds in (("encoder", ["SelfAttention"]), ("decoder", ["SelfAttention", "EncDecAttention"])):
        tensors[f"{stack}.final_layer_norm.weight"] = np.ones(WIDTH)
        shapes = {f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias": (32, HEADS)}
        for block in (f"{stack}.block.{number}.layer" for number in range(LAYERS)):
            for step, kind in enumerate(kinds):
                shapes |= {f"{block}.{step}.{kind}.{letter}": (WIDTH, WIDTH) for letter in "qkvo"}
            dense = f"{block}.{len(kinds)}.DenseReluDense"
            shapes |= {f"{dense}.wi_0": (INNER, WIDTH), f"{dense}.wi_1": (INNER, WIDTH)}
            shapes[f"{dense}.wo"] = (WIDTH, INNER)
            tensors |= {f"{block}.{step}.layer_norm.weight": np.ones(WIDTH) for step in range(len(kinds) + 1)}
        tensors |= {f"{name}.weight": random.normal(0, 0.01, shape) for name, shape in shapes.items()}
    config = {"num_layers": LAYERS, "num_decoder_layers": LAYERS, "num_heads": HEADS}
    return config | {"feed_forward_proj": "gated-gelu", "decoder_start_token_id": 0}, tensors


def _tokenizer(architecture):
    def template(*pieces):
        return [
            {"SpecialToken" if name in WORDS else "Sequence": {"id": name, "type_id": int(place > 2)}}
            for place, name in enumerate(pieces)
        ]

    opening = [] if architecture == WRITER else ["<s>"]
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {
            "type": "TemplateProcessing",
            "single": template(*opening, "A", "</s>"),
            "pair": template("<s>", "A", "</s>", "B", "</s>"),
            "special_tokens": {
                name: {"id": name, "ids": [WORDS.index(name)], "tokens": [name]} for name in ("<s>", "</s>")
            },
        },
        "model": {
            "type": "WordLevel",
            "unk_token": "<unk>",
            "vocab": {word: row for row, word in enumerate(WORDS)},
        },
    }
