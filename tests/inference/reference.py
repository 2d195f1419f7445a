"""BERT by its definition, in full precision, to compare converted models with."""

import json

import numpy as np
from safetensors.numpy import load_file
from scipy.special import erf, softmax


class Reference:
    def __init__(self, folder):
        self.config = json.loads((folder / "config.json").read_bytes())
        self.tensors = {
            name.removeprefix("bert.").removeprefix("roberta."): tensor
            for name, tensor in load_file(folder / "model.safetensors").items()
        }

    def linear(self, name, inputs):
        return inputs @ self.tensors[f"{name}.weight"].T + self.tensors[f"{name}.bias"]

    def norm(self, name, inputs):
        standard = (inputs - inputs.mean(-1, keepdims=True)) / inputs.std(-1, keepdims=True)
        return standard * self.tensors[f"{name}.LayerNorm.weight"] + self.tensors[f"{name}.LayerNorm.bias"]

    def states(self, ids, type_ids=0):
        config = self.config
        first_position = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        rows = {"word": ids, "token_type": type_ids, "position": first_position + np.arange(len(ids))}
        summed = sum(self.tensors[f"embeddings.{kind}_embeddings.weight"][rows[kind]] for kind in rows)
        states, heads = self.norm("embeddings", summed), config["num_attention_heads"]
        for layer in (f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])):
            query, key, value = (
                np.stack(np.split(self.linear(f"{layer}.attention.self.{part}", states), heads, axis=1))
                for part in ("query", "key", "value")
            )
            attended = np.hstack(softmax(query @ key.mT / np.sqrt(key.shape[-1]), axis=-1) @ value)
            name = f"{layer}.attention.output"
            states = self.norm(name, states + self.linear(f"{name}.dense", attended))
            inner = self.linear(f"{layer}.intermediate.dense", states)
            inner *= (1 + erf(inner / np.sqrt(2))) / 2
            states = self.norm(f"{layer}.output", states + self.linear(f"{layer}.output.dense", inner))
        return states
