"""Fetches and loads the spaCy model."""

from __future__ import annotations

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, cast

from kgstore.downloads.conda import fetch_package
from kgstore.language.extraction import MODEL
from kgstore.progress import Progress

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.pipeline import Lemmatizer

_PACKAGE = f"noarch/spacy-model-{MODEL}-pyhd8ed1ab_0.conda"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"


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
