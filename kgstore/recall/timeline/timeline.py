"""What is still true. Decided at read time from the view's own assertions, so nothing is ever deleted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from datetime import date

import regex

from kgstore.graph.edges import Edge, owners
from kgstore.graph.keys import name_hash
from kgstore.graph.read.assertions import PlacedEdge, placed_edges
from kgstore.language.terms import stems, words
from kgstore.recall.corpus import Corpus
from kgstore.recall.matching import LIKING
from kgstore.recall.slots import Slot
from kgstore.recall.timeline.claims import Claim, Effect, Latest, current

_FAVOURITE = regex.compile(r".+'s (?:favou?rite|fave?) (?P<category>.+)", regex.IGNORECASE)


class Timeline:
    """Reads the claims about some names, and compares them in time."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._people = corpus, corpus.people

    def of_slot(self, slot: Slot, names: Iterable[str]) -> list[Edge]:
        """The assertions that give the slot a value, now or once, with one of `names` at either end."""
        if slot.of == "value":
            names = {spelling for name in names for spelling in slot.spellings(name)}
        placed = self._fetch(names, slot.relations, ())
        return [
            edge
            for edge, places in placed
            if not _ends_value(slot, edge) and self._slot_claims(slot, edge, places)
        ]

    def is_single_valued(self, edge: Edge) -> bool:
        places = dict.fromkeys((support.turn for support in edge.supports), "")
        return bool(_favourite(edge)) or any(
            self._slot_claims(slot, edge, places) for slot in self._corpus.slots
        )

    def past(self, edges: Sequence[Edge], as_of: date | None = None) -> set[tuple[str, str]]:
        """The supports of `edges` that are history, as the keys of their edge and their turn."""
        past = set()
        for (who, about), claims in self._grouped_claims(edges, as_of).items():
            # Where it cannot be told which of two namesakes is meant, nothing is retired.
            holding = current(claims, _is_exclusive(about)) if who else {claim.value for claim in claims}
            setting = Latest(claim for claim in claims if claim.effect == "sets")
            past |= {
                (claim.edge.key, claim.support.turn) for claim in claims if _is_past(claim, setting, holding)
            }
        return past

    def held(self, edges: Sequence[Edge], first: date, last: date) -> set[str]:
        """The keys of the `edges` whose values held on some day from `first` to `last`."""
        held = set()
        for (_, about), claims in self._grouped_claims(edges, last).items():
            earlier = [claim for claim in claims if (claim.day or date.min) <= first]
            at_first = current(earlier, _is_exclusive(about))
            held |= {
                claim.edge.key
                for claim in claims
                if first == date.min
                or (claim.effect == "sets" and (claim.value in at_first or (claim.day or date.min) >= first))
            }
        return held

    def _grouped_claims(
        self, edges: Sequence[Edge], as_of: date | None
    ) -> dict[tuple[object, ...], list[Claim]]:
        """The claims that are relevant to `edges`, grouped by whom they are about and by slot or value."""
        slots = [
            slot for slot in self._corpus.slots if any(edge.relation in slot.relations for edge in edges)
        ]
        states = [
            edge
            for edge in edges
            if any(support.tense == "present" or support.ended for support in edge.supports)
        ]
        relations = {relation for slot in slots for relation in slot.relations}
        subjects = {edge.subject for edge in states}
        subjects.update(edge.subject for edge in edges if edge.relation in relations)
        slot_holders = {
            spelling
            for slot in slots
            for edge in edges
            if slot.of == "value" and edge.relation in slot.relations
            for spelling in slot.spellings(edge.value)
        }
        fans = {owner for edge in states if _favourite(edge) for owner in owners(edge.subject)}
        placed = self._fetch(
            self._names(subjects | fans) | slot_holders,
            relations | ({"be"} if fans else set()),
            {edge.value for edge in states},
        )
        groups: defaultdict[tuple[object, ...], list[Claim]] = defaultdict(list)
        for edge, places in placed:
            for group, claim in self._claims(slots, edge, places):
                if as_of is None or (claim.day or date.min) <= as_of:
                    groups[group].append(claim)
        return groups

    def _claims(
        self, slots: Sequence[Slot], edge: Edge, places: dict[str, str]
    ) -> list[tuple[tuple[object, ...], Claim]]:
        """The edge's claims, each with its group: a person, and a slot number, favourite or value."""
        claims: list[tuple[tuple[object, ...], Claim]] = []
        for index, slot in enumerate(slots):
            for claim in self._slot_claims(slot, edge, places):
                whose = (
                    self._who(edge.subject, claim)
                    if slot.of == "subject"
                    else tuple(stems(slot.core(edge.value)))
                )
                claims.append(((whose, index), claim))
        if claims:
            return claims
        category = _favourite(edge)
        subject = edge.subject.rpartition("'s ")[0] if category else edge.subject
        return [
            ((self._who(subject, claim), category or about), claim)
            for about, claim in _plain_claims(edge, places)
        ]

    def _fetch(self, names: Iterable[str], relations: Set[str], values: Iterable[str]) -> list[PlacedEdge]:
        """The edges on `names` that have one of the relations or one of the values, earliest first.

        There is no limit: an edge that was left out might be the current one.
        """
        wanted = self._corpus.index.assertions.about_with(
            map(name_hash, names), relations, map(name_hash, values)
        )
        placed = placed_edges(self._corpus.reads, wanted)
        self._people.prepare_names(
            [edge.subject for edge, _ in placed]
            + [edge.value for edge, _ in placed if edge.relation in relations]
        )
        return placed

    def _slot_claims(self, slot: Slot, edge: Edge, places: dict[str, str]) -> list[Claim]:
        if edge.relation not in slot.relations:
            return []
        is_person = slot.values == "organisations" and self._people.called(words(edge.value))
        if is_person or not slot.takes(edge.relation, edge.value, self._corpus.embedder):
            return []
        claims = []
        for support in edge.supports:
            is_state = edge.relation.removeprefix("not ") in slot.holds
            # "I'm moving to Rome" has not happened yet.
            if support.tense == "future" or (not is_state and support.tense != "past"):
                continue
            over = is_state and support.tense == "past" and not support.ended
            effect: Effect = (
                "recalls" if over else "ends" if _ends_value(slot, edge) or support.ended else "sets"
            )
            value = self._value(edge.value if slot.of == "subject" else edge.subject)
            replaces = slot.of == "subject" or not is_state
            claims.append(Claim(edge, support, places[support.turn], effect, value, replaces))
        return claims

    def _names(self, subjects: Set[str]) -> set[str]:
        self._people.prepare_names(subjects)
        spellings = {tuple(words(name)) for name in subjects}
        people = {person for name in spellings for person in self._people.called(name)}
        return {*subjects, *(name for person in people for name in person.names)}

    def _value(self, value: str) -> object:
        people = self._people.called(words(value))
        return people[0] if len(people) == 1 else tuple(stems(value))

    def _who(self, name: str, claim: Claim) -> object:
        """The person whom `name` means, its words if it is nobody's, or None if namesakes leave it open."""
        if not self._people.called(words(name)):
            return tuple(words(name))
        return self._people.meant(name, claim.support, claim.edge.conversation)


def _favourite(edge: Edge) -> str | None:
    """Gives "color" for "Ana's favourite colour is blue", and None for an edge that names no favourite."""
    match = _FAVOURITE.fullmatch(edge.subject) if edge.relation in ("be", "not be") else None
    category = match["category"].replace("our", "or") if match else ""  # British and American spellings meet.
    return " ".join(stems(category)) or None


def _is_exclusive(about: object) -> bool:
    """Whether a group has one value at a time: it is about a slot (its number) or a favourite (its category).

    Any other group is about one relation and value (a tuple), which no other value replaces.
    """
    return isinstance(about, int | str)


def _ends_value(slot: Slot, edge: Edge) -> bool:
    return edge.relation in slot.ends or edge.relation.startswith("not ")


def _plain_claims(edge: Edge, places: dict[str, str]) -> list[tuple[object, Claim]]:
    """The claims of a relation with many values. Only a denial of the same value can end one."""
    first, _, rest = edge.relation.partition(" ")
    denies = first in ("not", "stop", "quit") and bool(rest)
    relation = rest if denies else edge.relation
    family = "like" if relation in LIKING else (*stems(relation), *relation.split()[1:]) or relation
    value = tuple(stems(edge.value))
    return [
        (
            (family, value),
            Claim(edge, support, places[support.turn], "ends" if denies or support.ended else "sets", value),
        )
        for support in edge.supports
        if support.tense == "present"
        or support.ended
        or (denies and first != "not" and support.tense == "past")
    ]


def _is_past(claim: Claim, setting: Latest, holding: set[object]) -> bool:
    if claim.edge.relation.startswith("not "):  # A denial is history once what it denied holds again.
        return claim.value in holding and bool(setting.after(claim))
    is_event = claim.effect == "ends" and not claim.support.ended  # "I quit Acme" stays true.
    return not is_event and claim.value not in holding
