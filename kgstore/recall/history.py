"""What is still true. Decided at read time from the view's own assertions, so nothing is ever deleted."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from kgstore.graph.edges import Edge, Saying, relation_token
from kgstore.graph.keys import handle
from kgstore.graph.postings import any_of, either
from kgstore.graph.view import ViewReads
from kgstore.language.embedding import Embedder
from kgstore.language.terms import terms, words
from kgstore.recall.matching import LIKING
from kgstore.recall.people import People
from kgstore.recall.slots import Slot

_NEWS = timedelta(days=31)
_MAX_NAMES = 200
_MAX_CLAIMS = 2_000

Effect = Literal["sets", "ends", "recalls"]
""""recalls": it was so once, which says nothing of now."""


@dataclass(frozen=True)
class Claim:
    """One turn's word on one value."""

    edge: Edge
    saying: Saying
    place: str
    effect: Effect
    value: object

    @property
    def day(self) -> date | None:
        """The last day by which it had come about."""
        if self.saying.at is None:
            return None
        happened = self.saying.when.end if self.saying.when and self.saying.tense == "past" else date.max
        return min(happened, self.saying.at.date())

    @property
    def standing(self) -> date | None:
        """The day that it speaks for. "I moved last week" is news of today; "I moved in 2015" is not."""
        said = self.saying.at.date() if self.saying.at else None
        return said if said and self.day and said - self.day <= _NEWS else self.day

    def is_after(self, other: "Claim") -> bool:
        """False where nothing tells: one of them has no time, and they are of different conversations."""
        if self.standing and other.standing and self.standing != other.standing:
            return self.standing > other.standing
        if self.edge.conversation == other.edge.conversation:
            # "I quit Acme, and now I work at Globex" is one turn. So is "I live in Rome and Oslo".
            return self.place > other.place or (
                self.place == other.place and self.effect == "ends" != other.effect
            )
        return bool(self.saying.at and other.saying.at and self.saying.at > other.saying.at)


def current(claims: Sequence[Claim], exclusive: bool) -> set[object]:
    """The values that were set and have not since been ended or, if `exclusive`, replaced."""

    def undoes(later: Claim, claim: Claim) -> bool:
        same = later.value == claim.value
        return (later.effect == "ends" if same else exclusive and later.effect == "sets") and later.is_after(
            claim
        )

    return {
        claim.value
        for claim in claims
        if claim.effect == "sets" and not any(undoes(later, claim) for later in reversed(claims))
    }


class History:
    def __init__(self, reads: ViewReads, slots: Sequence[Slot], embedder: Callable[[], Embedder]) -> None:
        self._reads, self.people, self.slots, self.embedder = reads, People.of(reads), slots, embedder

    def of_slot(self, slot: Slot, names: Iterable[str]) -> list[Edge]:
        """The assertions that give the slot a value, now or once, with one of `names` at either end."""
        found = self._fetch(names, slot.relations, ())
        claims = [claim for edge, places in found for claim in self._slot_claims(slot, edge, places)]
        return list(dict.fromkeys(claim.edge for claim in claims if _gives_value(slot, claim.edge)))

    def past(self, edges: Sequence[Edge], as_of: date | None = None) -> set[tuple[str, str]]:
        """The sayings of `edges` that are history, as the keys of their edge and their turn."""
        slots = [slot for slot in self.slots if any(edge.relation in slot.relations for edge in edges)]
        states = [
            edge
            for edge in edges
            if any(saying.tense == "present" or saying.ended for saying in edge.sayings)
        ]
        subjects = {
            edge.subject
            for edge in edges
            if edge in states or any(edge.relation in slot.relations for slot in slots)
        }
        names = {name for subject in subjects for name in self._names(subject)}
        found = self._fetch(
            names, [name for slot in slots for name in slot.relations], {edge.value for edge in states}
        )
        threads: defaultdict[tuple[object, ...], list[Claim]] = defaultdict(list)
        for edge, places in found:
            in_slots = [
                (index, claim)
                for index, slot in enumerate(slots)
                for claim in self._slot_claims(slot, edge, places)
            ]
            for about, claim in in_slots or _plain_claims(edge, places):
                if as_of is None or (claim.day or date.min) <= as_of:
                    threads[self._who(edge.subject, claim), about].append(claim)
        past = set()
        for (who, about), claims in threads.items():
            # Where it cannot be told which of two namesakes is meant, nothing is retired.
            holding = current(claims, isinstance(about, int)) if who else {claim.value for claim in claims}
            past |= {
                (claim.edge.key, claim.saying.turn) for claim in claims if _is_past(claim, claims, holding)
            }
        return past

    def _fetch(
        self, names: Iterable[str], relations: Iterable[str], values: Iterable[str]
    ) -> list[tuple[Edge, dict[str, str]]]:
        """The latest edges on `names` with one of the relations or values, and the places of their turns."""
        handles, ends = (sorted(set(map(handle, each)))[:_MAX_NAMES] for each in (names, values))
        tokens = sorted(map(relation_token, relations))
        wanted = [any_of(field, found) for field, found in (("scope", tokens), ("reach", ends)) if found]
        if not handles or not wanted:
            return []
        postings = self._reads.postings(any_of("reach", handles), either(*wanted))
        rows = self._reads.read("claims", postings=postings, limit=_MAX_CLAIMS)
        return [
            (edge, dict(zip(row["assertion"]["docs"], row["places"], strict=True)))
            for row in reversed(rows)
            for edge in self._reads.edges([row])
        ]

    def _slot_claims(self, slot: Slot, edge: Edge, places: dict[str, str]) -> list[Claim]:
        if edge.relation not in slot.relations:
            return []
        ending = edge.relation in slot.ends or edge.relation.startswith("not ")
        is_person = slot.values == "organisations" and self.people.called(words(edge.value))
        if is_person or not slot.takes(edge.relation, edge.value, self.embedder):
            return []
        claims = []
        for saying in edge.sayings:
            is_state = edge.relation.removeprefix("not ") in slot.holds
            # "I'm moving to Rome" has not happened yet.
            if saying.tense == "future" or (not is_state and saying.tense != "past"):
                continue
            over = is_state and saying.tense == "past" and not saying.ended
            effect: Effect = "recalls" if over else "ends" if ending or saying.ended else "sets"
            claims.append(Claim(edge, saying, places[saying.turn] or "", effect, self._value(edge.value)))
        return claims

    def _names(self, name: str) -> set[str]:
        return {name, *(other for person in self.people.called(words(name)) for other in person.names)}

    def _value(self, value: str) -> object:
        people = self.people.called(words(value))
        return people[0] if len(people) == 1 else tuple(terms(value))

    def _who(self, name: str, claim: Claim) -> object:
        if not self.people.called(words(name)):
            return tuple(words(name))
        return self.people.meant(name, claim.saying, claim.edge.conversation)


def _gives_value(slot: Slot, edge: Edge) -> bool:
    return edge.relation not in slot.ends and not edge.relation.startswith("not ")


def _plain_claims(edge: Edge, places: dict[str, str]) -> list[tuple[object, Claim]]:
    """Of a relation with many values, which only a denial of the same value can end."""
    first, _, rest = edge.relation.partition(" ")
    denies = first in ("not", "stop", "quit") and bool(rest)
    relation = rest if denies else edge.relation
    family = "like" if relation in LIKING else (*terms(relation), *relation.split()[1:]) or relation
    value = tuple(terms(edge.value))
    return [
        (
            (family, value),
            Claim(
                edge, saying, places[saying.turn] or "", "ends" if denies or saying.ended else "sets", value
            ),
        )
        for saying in edge.sayings
        if saying.tense == "present" or saying.ended or (denies and first != "not" and saying.tense == "past")
    ]


def _is_past(claim: Claim, thread: Sequence[Claim], holding: set[object]) -> bool:
    if claim.edge.relation.startswith("not "):  # A denial is history once what it denied holds again.
        return claim.value in holding and any(
            each.effect == "sets" and each.is_after(claim) for each in thread
        )
    is_event = claim.effect == "ends" and not claim.saying.ended  # "I quit Acme" stays true.
    return not is_event and claim.value not in holding
