"""Whom a pronoun means."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from kgstore.language.extraction.lexicon import ROLES, SECOND_PERSON, THIRD_PERSON, VERBS, WORDS
from kgstore.language.extraction.syntax import Sentence, Word

_SINGULAR = frozenset({"he", "she"})


@dataclass(frozen=True)
class Candidate:
    """Something that a later pronoun could mean."""

    name: str | None
    """None for a rival, which makes a pronoun ambiguous but cannot be named itself."""
    pronouns: frozenset[str]
    is_person: bool = True


@dataclass(frozen=True)
class Referents:
    """The people of one sentence."""

    speaker: str
    addressee: str | None
    sentence: Sentence
    mentioned: Sequence[Candidate]
    """The candidates of this turn's earlier sentences."""
    earlier: Sequence[Callable[[], Sequence[Candidate]]]
    """Those of each turn before it, latest first. They cost a parse, so they are found on demand."""

    def of(self, pronoun: Word) -> str | None:
        """The name that `pronoun` stands for, when there is no doubt."""
        if pronoun.is_speaker:
            return self.speaker
        if pronoun.lower in SECOND_PERSON:
            return self.addressee
        kind = THIRD_PERSON.get(pronoun.lower)
        if kind is None:
            return None
        before = [word for word in self.sentence.words if word.start < pronoun.start]
        # In "Lena called her", "her" is anyone but Lena.
        is_object = pronoun.dep in ("dobj", "dative", "pobj")
        verb = pronoun.verb_above
        own = list(
            candidates(
                [w for w in before if not (is_object and w.head is verb)], self.speaker, self.addressee
            )
        )
        earlier = () if pronoun.lower in ("them", "their") else self.earlier  # Too often things.
        for group in chain([[*self.mentioned, *own]], (turn() for turn in earlier)):
            if fitting := [candidate for candidate in group if kind in candidate.pronouns]:
                names = {candidate.name for candidate in fitting}
                return names.pop() if len(names) == 1 and any(one.is_person for one in fitting) else None
        return None


def candidates(words: Sequence[Word], speaker: str, addressee: str | None) -> Iterator[Candidate]:
    """What "he", "she" or "they" could mean among `words`, which `speaker` said."""
    for word in words:
        if word.dep in ("compound", "nmod", "amod") or word.is_date or word.lemma in WORDS["times"]:
            continue
        if word.is_name:
            yield from _named(word)
        elif word.pos == "NOUN" or word.lemma in WORDS["people"]:
            owner = speaker if word.has("my", "our") else addressee if word.has("your") else None
            yield from _unnamed(word, owner)


def full_name(word: Word) -> str:
    """The name that ends in `word`: "Melanie Ortiz"."""
    parts = [part for part in word.all("compound") if part.is_name and part.lemma not in ROLES]
    return " ".join([*map(full_name, parts), word.text])


def name_of(role: Word) -> Word | None:
    """The name given with a noun: "my sister Lena", "a dog named Rex"."""
    for child in role.children:
        if child.dep == "appos" and child.is_name and not child.is_date:
            return child
        if child.dep in ("acl", "relcl") and child.lemma in VERBS["naming"]:
            return child.first("oprd", "dobj", "attr")
    return None


def _pronouns_of(role: Word) -> frozenset[str]:
    if role.lemma in WORDS["female_roles"]:
        return frozenset({"she"})
    return frozenset({"he"}) if role.lemma in WORDS["male_roles"] else _SINGULAR


def _named(word: Word) -> Iterator[Candidate]:
    head = word.head
    if word.dep == "pobj" and head and head.lower in WORDS["destinations"] - {"to"} | {"from"}:
        yield Candidate(None, frozenset({"they"}))  # A place or a firm.
        return
    role = next((above for above in word.ancestors() if name_of(above) is word), None)
    role = role or next((noun for noun in word.all("compound", "appos") if noun.lemma in ROLES), None)
    if role and role.lemma in ROLES:
        yield Candidate(full_name(word), _pronouns_of(role))
        return
    is_person = word.dep in ("nsubj", "nsubjpass", "poss") or (
        head is not None and (head.lower == "with" or head.lemma in VERBS["meeting"])
    )
    yield Candidate(full_name(word), _SINGULAR, is_person and not word.first("det"))
    yield Candidate(None, frozenset({"they"}))


def _unnamed(word: Word, owner: str | None) -> Iterator[Candidate]:
    is_plural = word.tag == "NNS" or word.lemma in WORDS["groups"]
    if word.lemma in ROLES and (name_of(word) or word.dep in ("attr", "appos")):
        return  # The name, or the subject, stands for it.
    is_own = owner is not None and word.lemma in ROLES | WORDS["groups"]
    name = " ".join([f"{owner}'s", *(part.text for part in word.all("amod", "compound")), word.text])
    if is_plural:
        yield Candidate(name if is_own else None, frozenset({"they"}))
    elif word.lemma in ROLES | WORDS["people"] | WORDS["occupations"] and word.dep != "attr":
        yield Candidate(name if is_own else None, _pronouns_of(word))
