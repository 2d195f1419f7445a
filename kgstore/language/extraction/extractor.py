"""The way in: turns with their context, to assertions."""

from collections.abc import Sequence
from pathlib import Path

from kgstore.language.extraction.pipeline import MODEL, load_pipeline
from kgstore.model import Assertion, Turn
from kgstore.progress import Progress, silent

CONTEXT = 4
"""How many earlier turns a turn's assertions may depend on."""
VERSION = f"0+{MODEL}"
"""Changes when the rules or the model do."""


class Extractor:
    """Finds what turns assert."""

    def __init__(self, cache: Path, progress: Progress = silent) -> None:
        self._pipeline = load_pipeline(cache, progress)

    def extract(self, turns: Sequence[tuple[Turn, Sequence[Turn]]]) -> list[list[Assertion]]:
        """The assertions of each turn, given with the turns before it, oldest first."""
        return [[] if turn.role == "assistant" else self._assertions(turn) for turn, _ in turns]

    def _assertions(self, turn: Turn) -> list[Assertion]:
        found = []
        for noun in self._pipeline(turn.text[:4000]).noun_chunks:
            verb, relation = noun.root.head, noun.root.head.lemma_
            if noun.root.dep_ == "pobj":
                verb, relation = verb.head, f"{verb.head.lemma_} {verb.lower_}"
            subject = next((child for child in verb.children if child.dep_ == "nsubj"), None)
            if subject is None or noun.root.dep_ not in ("dobj", "pobj") or noun.root.pos_ == "PRON":
                continue
            name = turn.speaker if subject.lower_ in ("i", "we") else subject.text
            value = " ".join(word.text for word in noun if word.pos_ != "DET")
            if value:
                found.append(Assertion(subject=name, relation=relation.lower(), value=value))
        return list(dict.fromkeys(found))
