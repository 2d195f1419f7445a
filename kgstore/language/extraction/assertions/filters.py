"""Rejects candidate assertions that are said for the listener's sake, or show signs of a bad parse."""

import regex

from kgstore.language.extraction.assertions.complements import Predicate
from kgstore.language.extraction.assertions.frames import Clause
from kgstore.language.extraction.assertions.phrases import is_time
from kgstore.language.extraction.parsing.syntax import SUBJECTS, ParsedSentence, Word
from kgstore.language.lexicon import SECOND_PERSON, VERBS, WORDS

_FRAGMENT = regex.compile(
    r"""
      ^being\ [a-z]+ing\b | ^[a-z]+ed\ [a-z]+ing$ | ^(?:things?|stuff)\ (?:about|like|for|to)\b
    | ^other's | \ 's\  | ^(?:than|that|as|of|about|so|and|or|more|much|own|order|far)\b
    | \ (?:that's|is|are|was|be|to|own|other|[a-z])$
    | \b(?:this|these|those)\  | \bthat\ \w+$ | \b(?:where|when)\ (?:can|is|will)\b
    | ^(?i:(\w+)\ \1) | ^(?:[0-9]\ )?[ABD-QS-Z]$
    """,
    regex.VERBOSE,
)
_TWO_PREPOSITIONS = regex.compile(
    r"\b(?:on|in|at|to|for|with|by|from|sort|kind) (?:of|in|at|to|for|with|by)$"
)
_LONG, _NEAR = 24, 4
"""In a sentence of over `_LONG` words, a phrase over `_NEAR` words from the object is often misattached."""


def mentions_listener(head: Word) -> bool:
    return any(word.lower in SECOND_PERSON for word in head.subtree())


def is_encouragement(clause: Clause) -> bool:
    """Whether the clause is sympathy, praise or advice, as most clauses about "you" are."""
    verb, subject = clause.verb, clause.subject
    if any(link.startswith(("be sorry", "be glad")) for link in clause.mood):
        return True
    if subject is None or not mentions_listener(subject):
        return False
    if set(clause.mood) - {"not", "reportedly"} or verb.dep not in ("ROOT", "conj", "ccomp"):
        return True
    if verb.lemma in VERBS["biographical"]:
        return False
    is_event = clause.tense == "past" and verb.lemma not in VERBS["encouraging"]
    has_name = any(word.is_name for word in verb.subtree())
    is_news = has_name and verb.lemma in VERBS["life_events"] | {"move", "go", "join", "visit"}
    return subject.lower != "you" or not (is_event or is_news)


def is_misparsed(subject: str, predicate: Predicate, clause: Clause, sentence: ParsedSentence) -> bool:
    """Whether there is a sign of a bad parse. A candidate with one is more often wrong than right."""
    if (
        _FRAGMENT.search(predicate.value)
        or _FRAGMENT.search(subject)
        or _TWO_PREPOSITIONS.search(predicate.relation)
    ):
        return True
    if _is_verb_misparsed(clause, sentence):
        return True
    return predicate.head is not None and _is_value_misparsed(predicate, predicate.head, clause, sentence)


def _is_verb_misparsed(clause: Clause, sentence: ParsedSentence) -> bool:
    """Whether the verb has words that the parser could not place, or may not have this subject."""
    verb, subject = clause.verb, clause.subject
    unplaced = [word for word in verb.all("dep") if word.pos in ("NOUN", "VERB", "AUX", "PRON")]
    unplaced = [word for word in unplaced if not word.is_date]
    if any(word.start < verb.start or sentence.text[word.start - 2] != "," for word in unplaced):
        return True
    if verb.first("expl") and verb.first("nsubj"):
        return True
    if verb.dep == "relcl":  # In "Dune by Frank Herbert, which I read", nobody reads the author.
        noun = verb.head
        return noun is not None and noun.head is not None and noun.head.lower == "by" and not verb.has("who")
    if subject is None:
        return False
    between = [word for word in sentence.words if subject.start < word.start < verb.start]
    if verb.dep == "conj" and not verb.first(*SUBJECTS):
        # If another subject comes between "I" and a later verb, the verb probably belongs to that one.
        return any(word.dep in SUBJECTS and word.lower != subject.lower for word in between)
    # "Mr. Chair, the sector is in crisis" is not about the chair.
    return sum(word.text == "," for word in between) == 1 and subject.first("appos") is not None


def _is_value_misparsed(predicate: Predicate, head: Word, clause: Clause, sentence: ParsedSentence) -> bool:
    """Whether the value may belong to another word, or is only part of the verb's complement."""
    verb, thing = clause.verb, clause.verb.first("dobj")
    is_object = head.dep in ("dobj", "pobj") or (
        head.dep == "conj" and predicate.relation.split()[-1] != "be"
    )
    can_be_noun = head.is_name or not head.classes or "noun" in head.classes
    if is_object and head.pos in ("ADJ", "ADV", "DET", "ADP", "AUX", "INTJ") and not can_be_noun:
        return True
    if head.is_verb:  # "Make their lives better" is not "make their lives".
        needed = [word for part in head.subtree() for word in part.all("oprd", "ccomp", "acomp", "attr")]
        if any(word.text not in predicate.value for word in needed):
            return True
    is_conjoined = (
        head.dep == "conj" and thing in [*head.ancestors()] and not predicate.relation.endswith(" as")
    )
    if head is thing or is_conjoined:
        return _is_half_an_object(head, verb)
    preposition = head.head if head.dep in ("pobj", "pcomp") else None
    if preposition is None or preposition.head is not verb:
        return False
    if thing is None:
        is_objectless = verb.lemma in VERBS["transitive"] and not verb.first("auxpass", "prt")
        return is_objectless or _needs_first_preposition(preposition, verb)
    # After an object, a phrase may modify the object, or need more of it than the relation has.
    distance = sum(thing.start < word.start < preposition.start for word in sentence.words)
    is_loose = preposition.lower not in WORDS["close_prepositions"] and not head.is_name
    is_far = distance > _NEAR and len(sentence.words) > _LONG
    return is_loose or is_far or thing.has("of") or "not" in clause.mood


def _needs_first_preposition(preposition: Word, verb: Word) -> bool:
    """In "I stick to Instacart for groceries", "stick for" is wrong. "Move from" and "move to" both hold."""
    first = next((word for word in verb.all("prep") if word.start > verb.start and not _is_time(word)), None)
    if first is None or preposition.start <= first.start or preposition.lower in ("because", "due"):
        return False
    is_placed = verb.lemma in VERBS["placed"] and first.lower not in ("on", "of", "about")
    return not (is_placed or verb.first("auxpass")) or verb.phrasal in ("get back", "come back")


def _is_time(preposition: Word) -> bool:
    return any(map(is_time, preposition.all("pobj")))


def _is_half_an_object(thing: Word, verb: Word) -> bool:
    """Whether the object alone misleads: "I got it to work", "I use Japan as an example"."""
    after = [word for word in verb.children if word.start > thing.start]
    is_caused = verb.lemma in VERBS["causing"] | {"have", "want", "find", "see"}
    is_scarce = thing.has("little", "few") and not thing.first("det", "poss")  # "I know very little Rust."
    return is_scarce or any(
        (is_caused and word.dep in ("xcomp", "ccomp", "oprd"))
        or (word.lower == "as" and verb.lemma in ("use", "see"))
        for word in after
    )
