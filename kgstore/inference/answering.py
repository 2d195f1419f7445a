"""Runs the three models that answer questions, on the CPU."""

from collections.abc import Callable, Sequence
from itertools import accumulate, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kgstore.inference.runtime import ConvertedModel

_PAIR_TOKENS = 256
_QUESTION_TOKENS, _TEXT_TOKENS = 64, 400
_WORD_CHARACTERS = 60
"""Enough of a link or a hash for a model to tell what it is."""
_ANSWER_TOKENS = 16
_BATCH = 4
"""A batch is padded to its longest text, so small batches of similar lengths are fastest."""


class Bounds(NamedTuple):
    """The logits of an answer's start and end at each word, and of there being no answer."""

    starts: list[float]
    ends: list[float]
    none: float


class GeneratedText(NamedTuple):
    text: str
    log_probability: float


class AnswerModels(NamedTuple):
    """What ranking and answering need of the models."""

    relevance: Callable[[str, Sequence[str]], list[float]]
    bounds: Callable[[str, Sequence[str]], Bounds]
    write: Callable[[str], GeneratedText]


class Reranker(ConvertedModel):
    """A cross-encoder."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "Encoder", _PAIR_TOKENS)

    def relevance(self, question: str, texts: Sequence[str]) -> list[float]:
        """For each text, the logit that it answers the question."""
        pairs = [self._tokenizer.encode((question, text)) for text in texts]
        order, logits = np.argsort([len(pair.ids) for pair in pairs], kind="stable"), np.zeros(len(pairs))
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            first = self._states([pairs[index] for index in batch])[:, 0]
            logits[batch] = self._layer("output", np.tanh(self._layer("hidden", first)))[:, -1]
        return list(logits.tolist())


class SpanFinder(ConvertedModel):
    """A model of extractive question answering."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "Encoder")

    def bounds(self, question: str, words: Sequence[str]) -> Bounds:
        """Scores as many of `words` as the model can read. No word may contain a space."""
        asked, _ = self._fitting(question.split()[::-1], _QUESTION_TOKENS)
        read, ends = self._fitting(words, _TEXT_TOKENS)
        pair = self._tokenizer.encode(("".join(reversed(asked)).strip(), "".join(read)))
        logits = self._layer("output", self._states([pair])[0])
        # One special token closes the pair.
        by_word = np.maximum.reduceat(logits[-1 - ends[-1] :], [0, *ends])[:-1] if ends else logits[:0]
        return Bounds(by_word[:, 0].tolist(), by_word[:, 1].tolist(), float(logits[0].sum()))

    def _fitting(self, words: Sequence[str], limit: int) -> tuple[list[str], list[int]]:
        """The words that fit in `limit` tokens, each after a space, and the token offsets of their ends."""
        spaced = [f" {word[:_WORD_CHARACTERS]}" for word in words]
        sizes = (len(self._tokenizer.encode(word, add_special_tokens=False).ids) for word in spaced)
        ends = list(takewhile(lambda end: end <= limit, accumulate(sizes)))
        return spaced[: len(ends)], ends


class Generator(ConvertedModel):
    """An instruction-tuned T5."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "Translator")

    def write(self, prompt: str) -> GeneratedText:
        """Decodes greedily. A prompt that is too long loses its beginning."""
        tokenizer = self._tokenizer
        ids = list(tokenizer.encode(prompt).ids)[-_TEXT_TOKENS - _QUESTION_TOKENS :]
        (result,) = self._model.translate_batch(
            [list(map(tokenizer.id_to_token, ids))],
            beam_size=1,
            max_decoding_length=_ANSWER_TOKENS,
            length_penalty=0,
            return_scores=True,
        )
        text = tokenizer.decode([tokenizer.token_to_id(token) or 0 for token in result.hypotheses[0]])
        return GeneratedText(text, round(result.scores[0], 4))
