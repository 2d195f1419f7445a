"""The shape of the model's reply, and the checks that an item must pass to become an assertion."""

from collections import defaultdict
from functools import cached_property
from typing import Annotated, Literal

import regex

from kgstore.graph.readings import Reading
from kgstore.ingest.enrichment.windows import Passage, Window
from kgstore.language.dates import iso_period
from kgstore.language.identifiers import identifiers_in
from kgstore.language.terms import fold, words
from kgstore.llm.quotations import find_quotation
from kgstore.llm.replies import StrictReply, max_length
from kgstore.model import MASK, MAX_QUOTED, Assertion, AssertionKind

_MAX_PART = 200
"""The most characters in a subject, a relation or a value."""
_LETTERS_PER_ERROR = 3
"""A word of a name may differ from the window's spelling by one letter in so many."""
_SEPARATORS = regex.compile(r"[\s'-]+")


# The evidence comes first, so that a model writes the rest with it in view.
class Item(StrictReply):
    line: int
    quote: str
    kind: AssertionKind
    statement: Annotated[str, max_length(400, keep_brackets=True)]
    subject: str
    relation: str
    value: str
    tense: Literal["past", "present", "future", "ended"] = "present"
    date: str = ""


class Items(StrictReply):
    items: list[Item]


class CheckedReply:
    """The assertions in a reply that its window bears out."""

    def __init__(self, window: Window, reply: Items) -> None:
        self.window = window
        self._passages: defaultdict[str, list[Passage]] = defaultdict(list)
        for passage in window.to_read:
            self._passages[passage.stored.key].append(passage)
        checked = list(map(self._checked, reply.items))
        # Without repeats, so that a model caught in a loop does not outvote its own mistakes.
        self._kept = list(dict.fromkeys(filter(None, checked)))
        self.dropped = checked.count(None)

    @property
    def failed(self) -> bool:
        """Whether most of its items failed the checks. Then the others are not trusted either."""
        return self.dropped > len(self._kept)

    @property
    def passed(self) -> bool:
        """An empty reply neither passes nor fails: a weak model gives one as readily as a good one."""
        return bool(self._kept) and not self.failed

    def readings(self, *, is_trusted: bool) -> dict[str, Reading]:
        """A reading for each turn that was to be read, by its key. If not trusted, they hold nothing."""
        return {
            key: Reading(
                held=self.window.held,
                passages=tuple(passage.number for passage in passages),
                of=passages[0].of,
                assertions=tuple(said for turn, said in self._kept if turn == key) if is_trusted else None,
            )
            for key, passages in self._passages.items()
        }

    def _checked(self, item: Item) -> tuple[str, Assertion] | None:
        """The key of the item's turn, and its assertion. None if it fails a check."""
        if not 1 <= item.line <= len(self.window.to_read):
            return None
        stored = self.window.to_read[item.line - 1].stored
        passages = self._passages[stored.key]
        quote = find_quotation(item.quote, stored.turn.text[passages[0].start : passages[-1].end])
        subject, value = _name(item.subject), _name(item.value)
        relation = " ".join(item.relation.lower().replace("_", " ").split())
        if not (quote and item.statement and all(map(_is_storable, (subject, relation, value)))):
            return None
        # A value in lower case is a description, which the model may put in its own words.
        if not (self._is_in_window(subject) and (value == value.lower() or self._is_in_window(value))):
            return None
        tense = "future" if item.kind == "action" else item.tense
        if tense == "future" and item.kind != "decision" and {"will", "might"}.isdisjoint(relation.split()):
            # As with the rules, a plan never has the relation of the plain fact.
            relation = f"will {relation}"
        return stored.key, Assertion(
            subject=subject,
            relation=relation,
            value=value,
            tense="past" if tense == "ended" else tense,
            when=iso_period(item.date.strip()),
            ended=tense == "ended",
            by="model",
            kind=item.kind,
            statement=item.statement,
            quote=quote[:MAX_QUOTED],
        )

    def _is_in_window(self, name: str) -> bool:
        """Whether one of its longer words is there, roughly. Speech recognition garbles and splits names."""
        parts = [_SEPARATORS.sub("", word) for word in words(name)] or [fold(name)]
        longer = [word for word in parts if len(word) > 2] or parts
        return any(word in self._text for word in longer) or any(
            regex.search(
                rf"(?:{regex.escape(word)}){{e<={min(len(word) // _LETTERS_PER_ERROR, 3)}}}", self._text
            )
            for word in longer
        )

    @cached_property
    def _text(self) -> str:
        return _SEPARATORS.sub("", fold("".join(self.window.lines)))


def _name(text: str) -> str:
    """The name that a mention of it would have: "PR 659" is "#659"."""
    name = " ".join(text.split())
    numbers = (term for _, (term, spelling) in identifiers_in(name) if spelling == name and term.isdigit())
    return next((f"#{number}" for number in numbers), name)


def _is_storable(part: str) -> bool:
    """A mask must not become a name, which would join unrelated secrets."""
    return bool(fold(part)) and len(part) <= _MAX_PART and not MASK.search(part)
