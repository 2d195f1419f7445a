"""All that is computed from a turn: its assertions, its mentions, and its passages' terms and vectors."""

from collections.abc import Callable, Sequence

from kgstore.graph.rows import EmbeddingModel
from kgstore.graph.write.records import Derived, DerivedPassage
from kgstore.inference.embedder import Embedder, pack, signs
from kgstore.inference.models import Models
from kgstore.ingest.notes import in_own_words
from kgstore.language import extraction
from kgstore.language.gist import gist, keywords
from kgstore.language.nicknames import nicknames_in
from kgstore.language.passages import passages
from kgstore.language.sentences import is_question, sentences
from kgstore.language.terms import terms
from kgstore.model import Turn

VERSION = "3"
"""Goes up when this module, or what it calls of `language`, would give a stored turn something else."""

Job = Sequence[tuple[Turn, Sequence[Turn]]]
"""Turns, each with the turns before it."""

_LEAD_IN = 300


def rules() -> str:
    """The version of all that a turn is derived by, the embedding model aside."""
    return f"{VERSION} {extraction.VERSION}"


def version(embedder: Embedder) -> str:
    return f"{rules()} {embedder.digest}"


def derive(
    models: Models, embedding_model: EmbeddingModel, job: Job, go_on: Callable[[], None] = lambda: None
) -> list[Derived]:
    """`go_on` is called before each passage, and raises to stop."""
    embedder = models.embedder(*embedding_model)
    results = []
    spoken = [(in_own_words(turn), context) for turn, context in job]
    for (turn, context), extracted in zip(job, models.extract(spoken), strict=True):
        derived: list[DerivedPassage] = []
        pieces = passages(turn.text)
        shortened = keywords if turn.role == "assistant" and len(pieces) > 1 else gist
        for text in pieces:
            go_on()
            lead_in = [] if derived else _question_before(context)
            vector, _, word_vectors = embedder.encode(" ".join(map(shortened, [*lead_in, text])))
            derived.append(
                DerivedPassage(text, terms(text), pack(vector), signs(vector), signs(word_vectors))
            )
        results.append(Derived(*extracted, derived, nicknames_in(turn.text)))
    return results


def _question_before(context: Sequence[Turn]) -> list[str]:
    """A reply such as "Three years" means little without the question that it answers."""
    asked = [each for each in sentences(context[-1].text[-_LEAD_IN:]) if is_question(each)] if context else []
    return asked[-1:]
