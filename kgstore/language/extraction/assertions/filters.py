"""Rejects candidate assertions that are small talk, show signs of a bad parse, or say too little."""

import regex

from kgstore.language.extraction.assertions.complements import Predicate
from kgstore.language.extraction.assertions.coreference import Referents
from kgstore.language.extraction.assertions.frames import Clause
from kgstore.language.extraction.assertions.phrases import is_time
from kgstore.language.extraction.parsing.syntax import SUBJECTS, ParsedSentence, Word
from kgstore.language.lexicon import NAMES, OPINIONS, ROLES, SECOND_PERSON, VERBS, WORDS
from kgstore.language.terms import STOP_WORDS, words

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
_NAME = 3
"""The specificity of a name, which is the highest."""
_NAMED = regex.compile(r"[\p{Lu}0-9_/#]|\w\.\w")
_GENERIC = STOP_WORDS.union(
    OPINIONS,
    NAMES["function_words"],
    VERBS["weak"],
    *(WORDS[name] for name in ("vague", "general", "pointers", "quantities", "courtesies")),
)
_UNREAL = frozenset(
    {"could", "would", "may", "might", "can", "should", "must", "have to", "need to", "try to"}
)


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


def is_platitude(clause: Clause) -> bool:
    """Whether the clause is a maxim or empty praise: "that plate is a gem", "passion drives us"."""
    verb, subject = clause.verb, clause.subject
    if "would" in clause.mood and verb.lemma == "be":  # "That would be great."
        return True
    if subject is None or subject.pos == "PRON" or subject.is_name or subject.is_jargon:
        return False
    if subject.is_verb:  # "Running is my therapy" is worth keeping.
        return bool(clause.mood) or verb.lemma != "be"
    if subject.first("compound"):
        return False
    if subject.first("poss"):
        return subject.lemma in WORDS["abstractions"] and verb.lemma != "be"
    is_praised = any(word.lower in OPINIONS for word in verb.all("acomp"))
    is_general = clause.tense == "present" and (not subject.has("the") or verb.has("it"))
    is_maxim = is_general and (verb.lemma in VERBS["sententious"] or subject.has("most", "some"))
    return subject.lemma in WORDS["abstractions"] or subject.has("that", "those") or is_praised or is_maxim


def is_compliment(clause: Clause) -> bool:
    """Whether the clause praises what has just been shown: "I love that colour"."""
    thing = clause.verb.first("dobj")
    if thing is None or clause.verb.lemma not in VERBS["liking"] or thing.first("compound", "prep"):
        return False
    return thing.has("this", "that", "these", "those") and not thing.is_name


def is_courtesy(predicate: Predicate, clause: Clause, referents: Referents) -> bool:
    """Whether the clause is said for the listener's sake: "I'm proud of you", "I love your idea"."""
    if referents.addressee is None or referents.addressee not in predicate.value:
        return False
    verb = clause.verb
    is_social = verb.lemma in VERBS["encouraging"] | VERBS["liking"] | VERBS["reporting"]
    is_deed = clause.tense != "present" and not is_social and set(clause.mood) <= {"will"}
    is_farewell = clause.tense == "future" and predicate.value == referents.addressee  # "I'll see you."
    return mentions_listener(verb) and (is_farewell or not is_deed)


def is_figure_of_speech(predicate: Predicate, clause: Clause, referents: Referents) -> bool:
    """Whether an inanimate thing is said to act on the speaker: "the ending blew me away"."""
    subject = clause.subject
    if predicate.value != referents.speaker or subject is None:
        return False
    is_person = subject.is_name or subject.pos == "PRON" or subject.lemma in ROLES | WORDS["groups"]
    return not is_person and clause.verb.phrasal not in VERBS["affecting"]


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


def is_informative(
    subject: str, predicate: Predicate, clause: Clause, people: set[str], *, is_dated: bool
) -> bool:
    """A fact needs two specific things, or one and a specific verb. `people` are the speaker and listener."""
    of_subject = _specificity(subject, clause.subject, people)
    of_value = _specificity(predicate.value, predicate.head, people)
    if predicate.relation.rpartition(" ")[2] in WORDS["loose_prepositions"] and of_value < _NAME:
        return False
    is_unreal = not _UNREAL.isdisjoint(clause.mood) and "not" not in clause.mood
    total = of_value + _relation_specificity(predicate, clause) + is_dated - is_unreal
    if subject in people:
        return of_value > 0 and total >= 2 and (is_dated or not _is_ephemeral(predicate, of_value, clause))
    if predicate.value.lower() in WORDS["states"] or (is_dated and predicate.head is None):
        return of_subject > 0
    return min(of_subject, of_value) > 0 and of_subject + min(total, of_value + 1) >= 4


def _is_ephemeral(predicate: Predicate, specificity: int, clause: Clause) -> bool:
    """Whether the clause is advice, a passing feeling, or a weak verb whose object needs context."""
    head, verb = predicate.head, clause.verb
    if "would" in clause.mood and not regex.search(r"like|love|prefer|recommend", predicate.relation):
        return True  # "I'd delete the folder."
    if predicate.relation == "have" and verb.has("we") and clause.tense == "present" and head:
        return head.lemma not in ROLES  # "We have a problem" is "there is one".
    if head is None or specificity == _NAME:
        return False
    if predicate.relation.split()[-1] == "be" and head.pos in ("ADJ", "VERB"):
        return head.lower not in WORDS["conditions"]
    is_definite = head.dep == "dobj" and head.has("the", "this", "that", "these", "those")
    is_weak = verb.phrasal in VERBS["weak"] and not {"decide to", "will"} & set(clause.mood)
    return is_weak and is_definite and not head.first("prep")


def _relation_specificity(predicate: Predicate, clause: Clause) -> int:
    verb, head = clause.verb, predicate.head
    parts = predicate.relation.split()
    content = sum(part not in _GENERIC and part not in VERBS["framing"] for part in parts)
    is_new = head is not None and (head.has("a", "an") or head.first("nummod") or parts == ["not", "have"])
    is_acquired = is_new and parts[-1] in VERBS["acquiring"] | {"make"}
    is_personal = not VERBS["personal"].isdisjoint({parts[-1], " ".join(parts[-2:])})
    is_notable = verb.phrasal in VERBS["telling"] or not OPINIONS.isdisjoint(parts)
    return min(content, 2) + (head is None or is_acquired or is_personal or is_notable)


def _specificity(text: str, head: Word | None, people: set[str]) -> int:
    """3 for what has a name or a number, 2 for a phrase or somebody's relative, 1 for a word, else 0."""
    if text in people:
        return _NAME
    for name in people:
        text = text.replace(f"{name}'s ", "").replace(name, "")
    content = [
        word for word in words(text) if word not in _GENERIC and word.removesuffix("s") not in _GENERIC
    ]
    # A capital may only open the sentence.
    opens = head is not None and not head.is_name and min(word.start for word in head.subtree()) == 0
    under = list(head.subtree()) if head else []
    is_named = any((word.is_jargon or word.is_name) and word.text in text for word in under)
    if _NAMED.search(text[1:] if opens and head and head.pos != "PRON" else text) or is_named:
        return _NAME
    is_kin = head is not None and (head.lemma in ROLES | WORDS["groups"] or head.pos == "PRON")
    return min(len(content) + (is_kin and bool(content)), 2)
