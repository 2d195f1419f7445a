"""Sentences to dependency trees, by spaCy."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import regex

from kgstore.language.dates import find_spans
from kgstore.language.extraction.pipeline import load_pipeline
from kgstore.language.extraction.syntax import Sentence, Word
from kgstore.progress import Progress

if TYPE_CHECKING:
    from spacy.tokens import Doc

_NAME = regex.compile(
    r"""(?<![\w.@\#/-])(?:
          "(?P<title>[\p{Lu}0-9][^"]{0,60}?)[.,!]?"
        | [@\#]\w++(?:[.-]\w++)*+                        # @ben, #412
        | [A-Za-z](?:\+\+|\#) | \.NET\b
        | [A-Z]{2,}+-[0-9]++                              # PAY-123
        | v[0-9]++(?:\.[0-9]++)*+
        | [A-Za-z]\w++(?:-\w++)*+(?:[./][A-Za-z]\w++)++   # Node.js, src/app.py
        | [A-Za-z][A-Za-z0-9]*+_\w++
    )""",
    regex.VERBOSE,
)
_STAND_IN = "Acme"
"""The model was trained on news, and trips over names like "C++". It reads this in their place."""


class _Token(NamedTuple):
    text: str
    start: int
    norm: str | None
    """Its standard spelling. A name that the model is not shown has none."""


class Parser:
    def __init__(self, cache: Path, progress: Progress) -> None:
        self._pipeline = load_pipeline(cache, progress)
        lookups = self._pipeline.get_pipe("lemmatizer").lookups  # type: ignore[attr-defined]
        self._verbs = frozenset(lookups.get_table("lemma_index")["verb"])

    def parse(self, sentences: Sequence[str]) -> list[Sentence]:
        """The trees of the sentences of one turn.

        Turns are never parsed together: the rounding of a matrix product can depend on its size.
        """
        with self._pipeline.memory_zone():
            tokenized = [self._tokens(sentence) for sentence in sentences]
            docs = self._pipeline.pipe(self._readable(tokens) for tokens in tokenized)
            return [self._sentence(*parts) for parts in zip(sentences, tokenized, docs, strict=True)]

    def _tokens(self, sentence: str) -> list[_Token]:
        tokens, start = [], 0
        for name in [*_NAME.finditer(sentence), None]:
            between = self._pipeline.tokenizer(sentence[start : name.start() if name else None])
            tokens += [_Token(one.text, start + one.idx, one.norm_) for one in between if not one.is_space]
            if name:
                text = name["title"] or name[0].removeprefix("@")
                tokens.append(_Token(text, name.end() - len(text), None))
                start = name.end()
        return tokens

    def _readable(self, tokens: list[_Token]) -> Doc:
        """The tokens as the model reads best: one sentence, with a capital and a full stop."""
        from spacy.tokens import Doc

        words = [token.text if token.norm else _STAND_IN for token in tokens]
        words[0] = words[0][0].upper() + words[0][1:]
        spaces = [one.start + len(one.text) < following.start for one, following in pairwise(tokens)]
        stop = [] if words[-1] in (".", "!", "?") else ["."]
        doc = Doc(self._pipeline.vocab, words + stop, spaces + [False] * (1 + len(stop)))
        for read, token in zip(doc, tokens, strict=False):
            read.norm_ = token.norm or _STAND_IN.lower()
        return doc

    def _sentence(self, text: str, tokens: list[_Token], doc: Doc) -> Sentence:
        dates = find_spans(text)
        words = []
        for token, read in zip(tokens, doc, strict=False):
            lemma, pos, tag = read.lemma_, read.pos_, read.tag_
            if token.norm is None:
                lemma, pos, tag = token.text, "PROPN", "NNP"
            word = Word(token.text, token.start, lemma.lower(), pos, tag, read.dep_)
            word.is_known_verb = word.lemma in self._verbs
            word.is_date = any(start <= word.start < end for start, end in dates)
            words.append(word)
        for word, read in zip(words, doc, strict=False):
            if read.head != read and read.head.i < len(words):
                word.attach(words[read.head.i], word.dep)
        return Sentence(text, words)
