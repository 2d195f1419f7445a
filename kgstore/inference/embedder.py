"""Sentence embeddings from an ONNX model, on the CPU."""

import os
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgstore.errors import SetupError
from kgstore.inference.weights import find_weights
from kgstore.language.terms import STOP_WORDS
from kgstore.progress import Progress, silent

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import CompiledTokenizer

_MAX_TOKENS = 256
_MAX_WORDS = 64
_STEPS = 2**16
_MAX_CHARACTERS = 16 * _MAX_TOKENS

Vector = NDArray[np.float32]


class Encoded(NamedTuple):
    vector: Vector
    words: list[str]
    word_vectors: Vector
    """A row for each of `words`, as it is meant in this text."""


class Embedder:
    """A mean-pooled sentence model, named by its Hugging Face repository or its folder."""

    def __init__(
        self, model: str, cache: Path, progress: Progress = silent, digest: str | None = None
    ) -> None:
        """`digest` chooses among the model's weights, if it has several."""
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It reports usage unless told otherwise before its import.
        self._weights = find_weights(model, cache, progress, digest)
        self.name, self.digest = self._weights.model, self._weights.digest

    @cached_property
    def _loaded(self) -> tuple["CompiledTokenizer", "InferenceSession"]:
        from onnxruntime import InferenceSession, SessionOptions
        from tokenizers import Tokenizer, Truncation

        options = SessionOptions()
        # Ingest spreads texts over the cores, which is faster than spreading one text over them.
        options.intra_op_num_threads = 1
        try:
            tokenizer = Tokenizer.from_file(self._weights.tokenizer)
            tokenizer.padding, tokenizer.truncation = None, Truncation(_MAX_TOKENS)
            return tokenizer.compile(), InferenceSession(
                self._weights.file, options, ["CPUExecutionProvider"]
            )
        except Exception as error:  # onnxruntime's exceptions share no root.
            raise SetupError(
                f"Cannot load the embedding model in {self._weights.tokenizer.parent}: {error}. Replace it."
            ) from error

    def embed(self, text: str) -> Vector:
        """The unit vector of `text`."""
        return self.encode(text).vector

    def encode(self, text: str) -> Encoded:
        """The vectors of `text` and of its words, from one run of the model.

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
        states: Vector = session.run(None, feed)[0][0]
        pieces = tokenizer.decode_tokens(tokens.ids)
        starts = [index for index, piece in enumerate(pieces) if not (index and piece.startswith("##"))]
        spelt = ["".join(pieces[start:end]).replace("##", "") for start, end in pairwise([*starts, None])]
        words = [word.lstrip("▁Ġ").lower() for word in spelt]
        telling = [index for index, word in enumerate(words) if _is_telling(word)][:_MAX_WORDS]
        return Encoded(
            _unit(states.mean(axis=0)),
            [words[index] for index in telling],
            _unit(np.add.reduceat(states, starts)[telling]),
        )


def _is_telling(word: str) -> bool:
    """Tokenizers cut "don't" and "we've" into scraps, which are as empty as stop words."""
    return word.isalnum() and word not in STOP_WORDS and (len(word) > 2 or not word.isascii())


def _unit(vectors: Vector) -> Vector:
    units: Vector = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return units


def pack(vector: Vector) -> bytes:
    """`vector` in a byte a component, scaled to fill the range."""
    scaled: Vector = np.round(vector * (127 / np.abs(vector).max()))
    return scaled.astype(np.int8).tobytes()


def cosines_to(unit: Vector, packed: Sequence[bytes | None]) -> list[float]:
    """Between a unit vector and each packed one. It is 0 for a missing one."""
    joined = b"".join(each or bytes(len(unit)) for each in packed)
    vectors = np.frombuffer(joined, np.int8).reshape(-1, len(unit)).astype(float)
    lengths = np.sqrt(np.maximum(np.einsum("ij,ij->i", vectors, vectors), 1))
    cosines: list[float] = (
        np.einsum("ij,j", vectors, _whole_numbers(unit).astype(float)) / (_STEPS * lengths)
    ).tolist()
    return cosines


def _whole_numbers(units: Vector) -> Vector:
    """Their sums are exact, where the last bits of others depend on the order in which they are added."""
    return np.round(units * _STEPS)


def signs(vectors: Vector) -> bytes:
    """A bit a component. Vectors that are close differ in few bits."""
    return np.packbits(vectors > 0, axis=-1).tobytes()


def max_sim(word_vectors: Vector, word_signs: Sequence[bytes]) -> list[list[float]]:
    """For each passage, and each of a question's words, the cosine to the passage's nearest word.

    Those are known by their signs. This is ColBERT's late interaction, at one bit a component. It finds
    "kickboxing" from "martial arts".
    """
    size, asked = word_vectors.shape[1], _whole_numbers(word_vectors)
    width = -(-size // 8)
    counts = np.array([len(each) // width for each in word_signs], int)
    nearest = np.zeros((len(counts), len(asked)))
    if counts.any():
        rows = np.frombuffer(b"".join(word_signs), np.uint8).reshape(-1, width)
        # Not `@`: BLAS would leave a thread spinning on the core that the database needs next.
        positive = np.einsum("ij,kj", np.unpackbits(rows, axis=1, count=size).astype(np.float32), asked)
        starts = (counts.cumsum() - counts)[counts > 0]
        nearest[counts > 0] = 2 * np.maximum.reduceat(positive, starts) - asked.sum(axis=1)
    found: list[list[float]] = (nearest / (_STEPS * np.sqrt(size))).tolist()
    return found
