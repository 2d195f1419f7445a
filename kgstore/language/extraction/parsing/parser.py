"""Sentences to dependency trees, by spaCy."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

import regex

from kgstore.downloads.conda import fetch_package
from kgstore.language.dates import find_spans
from kgstore.language.extraction import MODEL
from kgstore.language.extraction.parsing.dictionary import Dictionary
from kgstore.language.extraction.parsing.morphology import Morphology
from kgstore.language.extraction.parsing.syntax import Sentence, Word
from kgstore.language.terms import STOP_WORDS
from kgstore.progress import Progress

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.pipeline import AttributeRuler, Lemmatizer, Tok2Vec
    from spacy.tokens import Doc


_NAME = regex.compile(
    r"""(?<![\w.@\#/-])(?:
          "(?P<title>[\p{Lu}0-9][^"]{0,60}?)[.,!]?"
        | [@\#]\w++(?:[.-]\w++)*+                        # @ben, #412
        | `(?P<title>[^`]{1,40})`
        | (?:Phase|Part|Stage|Chapter|Act|Volume|Type|Tier)\ I\b
        | [A-Za-z](?:\+\+|\#) | \.NET\b
        | [A-Z]{2,}+-[0-9]++                              # PAY-123
        | (?:[Vv]ersion\ |[Rr]elease\ )?(?P<title>v[0-9]++(?:\.[0-9]++)*+|[0-9]++(?:\.[0-9]++){2,}+)\b
        | [Vv]ersion\ (?P<title>[0-9]++\.[0-9]++)\b
        | (?i:pr|mr|pull\ request|issue|ticket|bug)\ (?P<title>\#[0-9]++|[A-Z]{2,}+-[0-9]++)
        | (?:PR|MR|(?i:pull\ request))\ (?P<number>[0-9]++)\b
        | [A-Za-z]\w++(?:-\w++)*+(?:[./][A-Za-z]\w++)++   # Node.js, src/app.py
        | [A-Za-z][A-Za-z0-9]*+_\w++
        | [A-Z]?[a-z]++[A-Z]\w++(?!-)                     # GitHub, iPhone
        | (?<=\bto\ )(?!(?:Mrs?|Ms|Dr)\b)[A-Z][a-z]++(?![\w-])              # "to Go" is no infinitive
        | (?P<clock>[0-9]{1,2}(?::[0-9]{2})?\ ?(?i:[ap]m)\b)
        | (?P<hyphenated>\w++(?:-\w++)++)
    )""",
    regex.VERBOSE,
)
_PIECE = regex.compile(r"[^ ]++(?:(?:(?<![A-Za-z,])|(?! [A-Za-z])) ++[^ ]++)*+")
"""Mostly one word. Only up to a space between words are the tokens sure not to depend on what is beyond."""
_MISSPELLED_END = regex.compile(r"(?<=([bdgmnpt]))\1e$|(?<=or|er|ck|sh|rd)e$")
_BATCH = 64
_REMEMBERED = 20_000
_STAND_IN = "Acme"
"""The model was trained on news, and trips over names like "C++". It reads this in their place."""
_PACKAGE = f"noarch/spacy-model-{MODEL}-pyhd8ed1ab_0.conda"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"


class _Token(NamedTuple):
    text: str
    start: int
    norm: str | None
    """Its standard spelling. A name that the model is not shown has none."""


class Parser:
    """The pinned model. Its memory does not grow with what it reads."""

    def __init__(self, cache: Path, progress: Progress) -> None:
        self._pipeline = load_pipeline(cache, progress)
        # Batches are twice as fast. With BLIS, a row of a matrix product is the same to the last bit whatever
        # the other rows are. Other back ends, such as Apple's, do not promise that.
        ops = cast("Tok2Vec", self._pipeline.get_pipe("tok2vec")).model.ops
        self._batch = _BATCH if ops.name == "numpy" else 1
        lemmatizer = cast("Lemmatizer", self._pipeline.get_pipe("lemmatizer"))
        ruler = cast("AttributeRuler", self._pipeline.get_pipe("attribute_ruler"))
        self._morphology = Morphology(ruler, lemmatizer)
        self._split = lru_cache(_REMEMBERED)(self._tokenized)  # In a memory zone, spaCy's own cache is off.
        self.dictionary = Dictionary(lemmatizer.lookups)
        self._verbs = self.dictionary.lemmas["verb"]
        self._adverbs = STOP_WORDS | self.dictionary.lemmas["adv"]

    def parse(self, sentences: Sequence[str]) -> list[Sentence]:
        """The tree of each sentence, which does not depend on the others."""
        with self._pipeline.memory_zone():
            tokenized = [self._tokens(sentence) for sentence in sentences]
            docs = self._pipeline.pipe(map(self._readable, tokenized), batch_size=self._batch)
            return [self._sentence(*parts) for parts in zip(sentences, tokenized, docs, strict=True)]

    def _tokens(self, sentence: str) -> list[_Token]:
        tokens: list[_Token] = []
        start = 0
        for name in [*_NAME.finditer(sentence), None]:
            for piece in _PIECE.finditer(sentence, start, name.start() if name else None):
                tokens += [_Token(text, piece.start() + at, norm) for text, at, norm in self._split(piece[0])]
            if name:
                text = name["title"] or (name["number"] and f"#{name['number']}") or name[0].removeprefix("@")
                norm = (name["hyphenated"] or name["clock"]) and text.lower().removeprefix("ex-")
                tokens.append(_Token(text, name.end() - len(text), norm))
                start = name.end()
        return tokens

    def _tokenized(self, text: str) -> list[_Token]:
        return [
            _Token(one.text, one.idx, one.norm_) for one in self._pipeline.tokenizer(text) if not one.is_space
        ]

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
        words, reads = [], list(doc)
        for token, (lemma, pos, tag, dep) in zip(tokens, self._morphology.of(reads), strict=False):
            # The model takes an unfamiliar name, such as Raj or Tilly, for an adverb.
            is_misread = tag == "RB" and token.text.istitle() and token.norm not in self._adverbs
            if token.norm is None or is_misread:
                lemma, pos, tag = token.text, "PROPN", "NNP"
            word = Word(token.text, token.start, self._lemma(lemma, pos), pos, tag, dep)
            word.classes = self.dictionary.classes(word.lower.rpartition("-")[2])
            word.is_known_verb = word.lemma in self._verbs
            word.is_date = bool(dates) and any(start <= word.start < end for start, end in dates)
            words.append(word)
        for word, read in zip(words, reads, strict=False):
            if (head := read.head.i) != read.i and head < len(words):
                word.attach(words[head], word.dep)
        return Sentence(text, words)

    def _lemma(self, guess: str, pos: str) -> str:
        """For a verb that its dictionary lacks, the lemmatizer guesses "blogge"."""
        guess = "install" if guess.lower() == "instal" else guess.lower()
        if pos == "VERB" and guess not in self._verbs:
            return _MISSPELLED_END.sub("", guess)
        return guess.removeprefix("ex-")


def load_pipeline(cache: Path, progress: Progress) -> Language:
    """The tagger, parser and lemmatizer, fetched into `cache` if they are not there."""
    import spacy  # Takes two seconds, which only those who extract should pay.

    folder = fetch_package(cache / MODEL, "the English parser", _PACKAGE, _SHA256, progress, megabytes=15)
    pipeline = spacy.load(
        folder / "site-packages" / "en_core_web_sm" / MODEL,
        exclude=["ner", "senter", "strings"],  # The last are the words that it was trained on.
        disable=["attribute_ruler", "lemmatizer"],  # `Morphology` applies them.
    )
    for label in chain(*pipeline.pipe_labels.values()):
        pipeline.vocab.strings.add(label)
    # The lemmatizer looks for each of its guesses in these, which are stored as lists.
    lemmas = cast("Lemmatizer", pipeline.get_pipe("lemmatizer")).lookups.get_table("lemma_index")
    for pos, listed in list(lemmas.items()):
        lemmas[pos] = frozenset(listed)
    return pipeline
