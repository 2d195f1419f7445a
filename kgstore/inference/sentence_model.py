"""What sentence-transformers stores beside a checkpoint: the pooling, the maximum length and the prompts."""

import json
import re
import tomllib
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgstore.errors import InputError
from kgstore.inference.checkpoint_files import CONFIG, TENSORS, Checkpoint, reading

_MODULES, _POOLING, _DENSE = "modules.json", "1_Pooling/config.json", "2_Dense"
_INPUT, _TOKENIZER = "sentence_bert_config.json", "tokenizer_config.json"
_PROMPTS = "config_sentence_transformers.json"
OPTIONAL_FILES = (
    _MODULES,
    _POOLING,
    _INPUT,
    _TOKENIZER,
    _PROMPTS,
    f"{_DENSE}/{CONFIG}",
    f"{_DENSE}/{TENSORS}",
)
"""A model that has none of these is pooled by mean, as sentence-transformers would pool it."""

POOLINGS: dict[str, Callable[[NDArray[np.float32]], NDArray[np.float32]]] = {
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "mean": lambda states: states.mean(axis=0),
    "mean_sqrt_len_tokens": lambda states: states.sum(axis=0) / len(states) ** 0.5,
    "weightedmean": lambda states: np.average(states, axis=0, weights=range(1, len(states) + 1)),
    "lasttoken": lambda states: states[-1],
}
_OLDER_NAMES = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "weightedmean_tokens": "weightedmean",
}


class SentenceConfig(NamedTuple):
    """How texts go into an encoder, and how its token states become one vector."""

    max_tokens: int
    lowercase: bool
    query_prompt: str
    passage_prompt: str
    pooling: list[str]
    """Keys of `POOLINGS`. The results of several are concatenated."""
    pools_prompt: bool
    dense_activation: str | None
    """`Tanh` or `Identity`, if a dense layer follows the pooling."""


def sentence_config(folder: Path, name: str, positions: int) -> SentenceConfig:
    """Reads the configuration of the model called `name`, whose encoder has room for `positions` tokens."""
    modules = _modules(folder)
    pooling = _read(folder, _POOLING, required="Pooling" in modules)
    inputs = _read(folder, _INPUT)
    max_tokens = inputs.get("max_seq_length") or _read(folder, _TOKENIZER).get("model_max_length")
    return SentenceConfig(
        int(min(max_tokens or positions, positions)),
        inputs.get("do_lower_case", False),
        *_prompts(_read(folder, _PROMPTS), name),
        _pooling_modes(pooling),
        pooling.get("include_prompt", True),
        _dense_activation(_read(folder, f"{_DENSE}/{CONFIG}", required=True)) if "Dense" in modules else None,
    )


def dense_layer(folder: Path) -> dict[str, NDArray[np.float32]]:
    """The tensors of the layer that follows the pooling in models such as LaBSE."""
    dense = Checkpoint(folder / _DENSE)
    weight = dense["linear.weight"]
    bias = dense["linear.bias"] if dense.config["bias"] else np.zeros(len(weight), np.float32)
    return {"dense_weight": weight, "dense_bias": bias}


def _read(folder: Path, name: str, *, required: bool = False) -> Any:
    with reading(name):
        return json.loads((folder / name).read_bytes()) if required or (folder / name).exists() else {}


def _modules(folder: Path) -> list[str]:
    modules = [module["type"].rpartition(".")[2] for module in _read(folder, _MODULES)]
    if not re.fullmatch("(Transformer Pooling( Dense)?( Normalize)?)?", listed := " ".join(modules)):
        raise InputError(
            f"its {_MODULES} lists {listed}, where Transformer and Pooling are needed, "
            "with at most one Dense and one Normalize after them."
        )
    return modules


def _pooling_modes(config: dict[str, Any]) -> list[str]:
    """Newer files name the modes in `pooling_mode`. Older ones have a flag for each mode."""
    flags = [key.removeprefix("pooling_mode_") for key in config if "pooling_mode_" in key and config[key]]
    modes = config.get("pooling_mode") or [_OLDER_NAMES.get(flag, flag) for flag in flags] or "mean"
    modes = [modes] if isinstance(modes, str) else modes
    if unknown := [mode for mode in modes if mode not in POOLINGS]:
        raise InputError(f"its {_POOLING} names {unknown[0]}, where {' or '.join(POOLINGS)} is needed.")
    return modes


def _dense_activation(config: dict[str, Any]) -> str:
    activation: str = config["activation_function"].rpartition(".")[2]
    if activation not in ("Tanh", "Identity") or config.get("use_residual"):
        raise InputError(f"its {_DENSE} is not a plain linear layer followed by Tanh or Identity.")
    return activation


def _prompts(config: dict[str, Any], name: str) -> tuple[str, str]:
    """The prompts for a query and for a passage: those that the model states, or else those of its family."""
    prompts = {role: prompt for role, prompt in (config.get("prompts") or {}).items() if prompt}
    if not prompts:
        families = tomllib.loads((files("kgstore.inference") / "data" / "prompts.toml").read_text("utf-8"))
        prompts = next((families[pattern] for pattern in families if re.search(pattern, name)), {})
    default = prompts.get(config.get("default_prompt_name"), "")
    passage = next((prompts[role] for role in ("document", "passage", "corpus") if role in prompts), default)
    return prompts.get("query", default), passage
