"""A parsed sentence as plain objects, so that no rule depends on spaCy or on its memory."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from kgstore.language.lexicon import SPEAKER_PRONOUNS, VERBS

SUBJECTS = ("nsubj", "nsubjpass", "csubj", "expl")


@dataclass(eq=False, slots=True)
class Word:
    """A token, with its Penn Treebank tag and its ClearNLP dependency on its head."""

    text: str
    start: int
    """The offset of its first character in the sentence."""
    lemma: str
    pos: str
    tag: str
    dep: str
    is_known_verb: bool = False
    """Whether an English dictionary has its lemma as a verb."""
    is_date: bool = False
    classes: frozenset[str] = frozenset()
    """The parts of speech that the dictionary allows for it. See `Dictionary.classes`."""
    head: Word | None = field(default=None, repr=False)
    children: list[Word] = field(default_factory=list, repr=False)
    lower: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.lower = self.text.lower()

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_verb(self) -> bool:
        return self.pos in ("VERB", "AUX")

    @property
    def is_name(self) -> bool:
        return self.pos == "PROPN"

    @property
    def is_jargon(self) -> bool:
        """A noun that no dictionary has, which is mostly a name in lower case."""
        return self.pos == "NOUN" and not self.classes

    @property
    def is_speaker(self) -> bool:
        return self.pos == "PRON" and self.lower in SPEAKER_PRONOUNS

    @property
    def is_unreal(self) -> bool:
        """Whether the word is under a negation or a verb such as "want", and so need not exist."""
        return any(above.lemma in VERBS["unreal"] or above.first("neg") for above in self.ancestors())

    @property
    def verb_above(self) -> Word | None:
        return next((above for above in self.ancestors() if above.is_verb), None)

    @property
    def is_infinitive(self) -> bool:
        return any(child.tag == "TO" for child in self.all("aux"))

    @property
    def follows_nor(self) -> bool:
        return self.dep == "conj" and self.head is not None and self.head.has("nor")

    @property
    def phrasal(self) -> str:
        """The lemma with its particle: "give up"."""
        return " ".join([self.lemma, *(particle.lower for particle in self.all("prt"))])

    def all(self, *deps: str) -> list[Word]:
        """The children that have one of these dependencies, in order."""
        return [child for child in self.children if child.dep in deps]

    def first(self, *deps: str) -> Word | None:
        return next((child for child in self.children if child.dep in deps), None)

    def has(self, *lowers: str) -> bool:
        """Whether a child is one of these words."""
        return any(child.lower in lowers for child in self.children)

    def under(self, *deps: str) -> list[Word]:
        """The children that have one of these dependencies, with all their descendants."""
        return [word for child in self.all(*deps) for word in child.subtree()]

    def subtree(self) -> Iterator[Word]:
        yield self
        for child in self.children:
            yield from child.subtree()

    def ancestors(self) -> Iterator[Word]:
        word = self
        while word.head:
            yield (word := word.head)

    def conjuncts(self) -> list[Word]:
        """This word and those coordinated after it: "tea, coffee and milk"."""
        joined = (child for child in self.all("conj") if child.is_verb == self.is_verb)
        return [self, *(word for child in joined for word in child.conjuncts())]

    def attach(self, head: Word, dep: str) -> None:
        """Makes this word a child of `head`."""
        if self.head:
            self.head.children.remove(self)
        self.head, self.dep = head, dep
        head.children.append(self)
        head.children.sort(key=lambda child: child.start)


@dataclass(frozen=True)
class ParsedSentence:
    text: str
    words: list[Word]
