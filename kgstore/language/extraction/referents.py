"""Whom or what a pronoun means."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from kgstore.language.extraction.antecedents import Candidate, people_in, things_in
from kgstore.language.extraction.lexicon import (
    INTANGIBLE,
    OPINIONS,
    SECOND_PERSON,
    THIRD_PERSON,
    VERBS,
    WORDS,
)
from kgstore.language.extraction.syntax import Sentence, Word


@dataclass(frozen=True)
class Referents:
    """The people and things of one sentence."""

    speaker: str
    addressee: str | None
    sentence: Sentence
    people: Sequence[Candidate]
    """Those of this turn's earlier sentences."""
    things: Sequence[Candidate] | None
    """Those of the last of its sentences that had any."""
    earlier: Sequence[Callable[[], Sequence[Candidate]]]
    """The candidates of each turn before it, latest first. They cost a parse, so they are found on demand."""

    def of(self, pronoun: Word) -> str | None:
        """The name that `pronoun` stands for, when there is no doubt."""
        if pronoun.is_speaker:
            return self.speaker
        if pronoun.lower in SECOND_PERSON:
            return self.addressee
        if pronoun.lower in ("it", "this"):
            return self._thing(pronoun, "it") if _stands_for_a_thing(pronoun) else None
        if (kind := THIRD_PERSON.get(pronoun.lower)) is None:
            return None
        own = [*self.people, *people_in(self._before(pronoun), self.speaker, self.addressee)]
        earlier = () if pronoun.lower in ("them", "their") else self.earlier  # Too often things.
        person = _only(kind, chain([own], (turn() for turn in earlier)))
        if person or kind != "they" or not _stands_for_a_thing(pronoun):
            return person
        rivals = [each for each in own if "they" in each.pronouns]
        return self._thing(pronoun, "things") if len(rivals) == 1 else None

    def _thing(self, pronoun: Word, kind: str) -> str | None:
        """The one thing of the nearest clause that has any. Across turns, and for "this", a name."""
        elsewhere = [word for word in self._before(pronoun) if word.verb_above is not pronoun.head]
        own = list(things_in(elsewhere, self.speaker)) or self.things
        name = _only(kind, [own] if own else (turn() for turn in self.earlier[:1]))
        must_be_named = own is None or pronoun.lower == "this"
        return name if name and not (must_be_named and name.islower() and name.isalpha()) else None

    def _before(self, pronoun: Word) -> list[Word]:
        """In "Lena called her", "her" is anyone but Lena."""
        is_object, verb = pronoun.dep in ("dobj", "dative", "pobj"), pronoun.verb_above
        return [
            word
            for word in self.sentence.words
            if word.start < pronoun.start and not (is_object and word.head is verb)
        ]


def _only(kind: str, groups: Iterable[Sequence[Candidate]]) -> str | None:
    """The one name that fits, in the first group where anything does."""
    for group in groups:
        if fitting := [candidate for candidate in group if kind in candidate.pronouns]:
            names = {candidate.name for candidate in fitting}
            return names.pop() if len(names) == 1 and any(one.is_likely for one in fitting) else None
    return None


def _stands_for_a_thing(pronoun: Word) -> bool:
    """Unlike the "it" of "it seems" or "it was fun", which is nothing, or all that was just said."""
    verb = pronoun.head
    if verb is None or not verb.is_verb:
        return False
    if pronoun.dep == "dobj":
        return verb.phrasal in VERBS["handling"] and not verb.first("oprd", "ccomp")
    if pronoun.dep not in ("nsubj", "nsubjpass") or verb.first("ccomp", "xcomp", "csubj"):
        return False
    if verb.lemma != "be":
        return verb.phrasal in VERBS["handling" if verb.first("auxpass") else "of_things"]
    quality = verb.first("acomp", "attr")
    if quality is None:
        return verb.has("about", "from", "by", "down", "out") and pronoun.lower != "this"
    is_sort = quality.dep == "attr" and quality.has("a", "an") and quality.lemma not in INTANGIBLE
    is_judged = any(word.lower in OPINIONS for word in quality.children)
    is_lasting = pronoun.lower == "it" and verb.tag != "VBD" and verb.dep == "ROOT"
    return is_lasting and (quality.lower in WORDS["states"] or (is_sort and not is_judged))
