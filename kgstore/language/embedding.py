"""Sentence embeddings from an ONNX model, on the CPU."""

import hashlib
import os
import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kgstore.cache import fetch_once
from kgstore.errors import InputError, SetupError
from kgstore.progress import Progress, silent

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import CompiledTokenizer

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_MAX_TOKENS = 256
_MAX_CHARACTERS = 16 * _MAX_TOKENS

Vector = NDArray[np.float32]


class Embedder:
    """A mean-pooled sentence model, named by its Hugging Face repository or its folder."""

    def __init__(self, model: str, cache: Path, progress: Progress = silent) -> None:
        # Both libraries report usage unless told otherwise before their import.
        os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        given = Path(model).expanduser()
        if given.is_dir():
            self._folder, self.name = given.resolve(), str(given.resolve())
        elif _HUB_NAME.fullmatch(model):
            self._folder, self.name = _download(model, cache, progress), model
        else:
            raise InputError(
                f"The embedding model {model} is neither a folder nor a name like {DEFAULT_MODEL}. "
                "Set KGSTORE_EMBEDDING_MODEL."
            )
        weights = [path for name in _WEIGHTS if (path := self._folder / name).is_file()]
        if not weights or not (self._folder / "tokenizer.json").is_file():
            raise InputError(
                f"{self._folder} is not an embedding model: it needs tokenizer.json and model.onnx. "
                "Check KGSTORE_EMBEDDING_MODEL."
            )
        self._weights = weights[0]
        with self._weights.open("rb") as file:
            self.digest = hashlib.file_digest(file, "sha256").hexdigest()[:24]
        """Tells models apart, whatever they are called."""

    @cached_property
    def _loaded(self) -> tuple["CompiledTokenizer", "InferenceSession"]:
        from onnxruntime import InferenceSession, SessionOptions
        from tokenizers import Tokenizer, Truncation

        options = SessionOptions()
        # Ingest spreads texts over the cores, which is faster than spreading one text over them.
        options.intra_op_num_threads = 1
        try:
            tokenizer = Tokenizer.from_file(self._folder / "tokenizer.json")
            tokenizer.padding, tokenizer.truncation = None, Truncation(_MAX_TOKENS)
            return tokenizer.compile(), InferenceSession(self._weights, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's exceptions share no root.
            raise SetupError(
                f"Cannot load the embedding model in {self._folder}: {error}. Replace it."
            ) from error

    def embed(self, text: str) -> Vector:
        """The unit vector of `text`.

        There is no batch form: a quantized model scales by the whole batch, so a text's vector
        would depend on its neighbours.
        """
        tokenizer, session = self._loaded
        tokens = tokenizer.encode(text[:_MAX_CHARACTERS])
        offered = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        feed = {each.name: np.array([offered[each.name]], dtype=np.int64) for each in session.get_inputs()}
        pooled: Vector = session.run(None, feed)[0][0].mean(axis=0)
        return pooled / np.linalg.norm(pooled)


def pack(vector: Vector) -> bytes:
    """`vector` in a byte a component, scaled to fill the range."""
    scaled: Vector = np.round(vector * (127 / np.abs(vector).max()))
    return scaled.astype(np.int8).tobytes()


def cosine(packed: bytes, unit: Vector) -> float:
    """Between a packed vector and a unit one."""
    vector = np.frombuffer(packed, dtype=np.int8).astype(np.float64)
    # Rounded, because the last bits of a sum depend on how its memory happens to be aligned.
    return round(float(vector @ unit / np.sqrt(vector @ vector)), 9)


def signs(vector: Vector) -> bytes:
    """A bit a component. Vectors that are close differ in few bits."""
    return np.packbits(vector > 0).tobytes()


def _download(model: str, cache: Path, progress: Progress) -> Path:
    def fill(folder: Path) -> None:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import EntryNotFoundError
        from huggingface_hub.utils.tqdm import disable_progress_bars

        revision = _DEFAULT_REVISION if model == DEFAULT_MODEL else None
        with progress(f"Fetching {model}", 2) as advance, disable_progress_bars():
            hf_hub_download(model, "tokenizer.json", revision=revision, local_dir=folder)
            advance(1)
            for name in _WEIGHTS:
                try:
                    hf_hub_download(model, name, revision=revision, local_dir=folder)
                except EntryNotFoundError:
                    continue
                advance(1)
                return
            raise FileNotFoundError("none of its ONNX files could be had")

    return fetch_once(cache / "embedding" / model.replace("/", "--"), f"the embedding model {model}", fill)
