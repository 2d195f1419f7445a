"""Tells compliments, maxims and courtesies from facts."""

import regex

from kgstore.language.extraction.assertions.complements import Edge
from kgstore.language.extraction.assertions.coreference import Referents
from kgstore.language.extraction.assertions.frames import Clause
from kgstore.language.extraction.assertions.phrases import is_time
from kgstore.language.extraction.parsing.syntax import SUBJECTS, Sentence, Word
from kgstore.language.lexicon import NAMES, OPINIONS, ROLES, SECOND_PERSON, VERBS, WORDS
from kgstore.language.terms import STOP_WORDS, words

_STUMP = regex.compile(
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
_LONG = 24
"""Words in a sentence, beyond which what is far from its verb is seldom attached rightly."""
_NEAR = 4
"""Words."""
_NAME = 3
"""The weight of a name."""
_NAMED = regex.compile(r"[\p{Lu}0-9_/#]|\w\.\w")
_IDLE = STOP_WORDS.union(
    OPINIONS,
    NAMES["small"],
    VERBS["weak"],
    *(WORDS[name] for name in ("vague", "general", "pointers", "quantities", "courtesies")),
)
_UNREAL = frozenset(
    {"could", "would", "may", "might", "can", "should", "must", "have to", "need to", "try to"}
)


def mentions_listener(head: Word) -> bool:
    return any(word.lower in SECOND_PERSON for word in head.subtree())


def is_encouragement(clause: Clause) -> bool:
    """Whether it is sympathy, or the praise and advice that most of what is said of "you" is."""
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
    is_news = verb.lemma in VERBS["life_events"] | {"move", "go", "join", "visit"} and any(
        word.is_name for word in verb.subtree()
    )
    return subject.lower != "you" or not (is_event or is_news)


def is_platitude(clause: Clause) -> bool:
    """Whether it has a subject in form only: "that plate is a gem", "passion drives us"."""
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
    """Whether it praises what has just been shown: "I love that colour"."""
    thing = clause.verb.first("dobj")
    if thing is None or clause.verb.lemma not in VERBS["liking"] or thing.first("compound", "prep"):
        return False
    return thing.has("this", "that", "these", "those") and not thing.is_name


def is_courtesy(edge: Edge, clause: Clause, referents: Referents) -> bool:
    """Whether it is said for the listener's sake: "I'm proud of you", "I love your idea"."""
    if referents.addressee is None or referents.addressee not in edge.value:
        return False
    is_deed = (
        clause.tense != "present"
        and clause.verb.lemma not in VERBS["encouraging"] | VERBS["liking"] | VERBS["reporting"]
    )
    is_farewell = clause.tense == "future" and edge.value == referents.addressee  # "I'll see you."
    return mentions_listener(clause.verb) and (
        is_farewell or not is_deed or bool(set(clause.mood) - {"will"})
    )


def is_figure_of_speech(edge: Edge, clause: Clause, referents: Referents) -> bool:
    """Whether a mere thing is said to act on the speaker: "the ending blew me away"."""
    subject = clause.subject
    if edge.value != referents.speaker or subject is None:
        return False
    is_person = subject.is_name or subject.pos == "PRON" or subject.lemma in ROLES | WORDS["groups"]
    return not is_person and clause.verb.phrasal not in VERBS["affecting"]


def is_misparsed(subject: str, edge: Edge, clause: Clause, sentence: Sentence) -> bool:
    if _STUMP.search(edge.value) or _STUMP.search(subject) or _TWO_PREPOSITIONS.search(edge.relation):
        return True
    return _is_adrift(clause, sentence) or (
        edge.head is not None and _is_astray(edge, edge.head, clause, sentence)
    )


def _is_adrift(clause: Clause, sentence: Sentence) -> bool:
    """Whether the verb has words that the parser could not place, or may not have this subject."""
    verb, subject = clause.verb, clause.subject
    unplaced = [
        word for word in verb.all("dep") if word.pos in ("NOUN", "VERB", "AUX", "PRON") and not word.is_date
    ]
    if any(word.start < verb.start or sentence.text[word.start - 2] != "," for word in unplaced):
        return True
    if verb.first("expl") and verb.first("nsubj"):
        return True
    if verb.dep == "relcl":  # In "Dune by Frank Herbert, which I read", nobody reads the author.
        noun = verb.head
        return noun is not None and noun.head is not None and noun.head.lower == "by" and not verb.has("who")
    if subject is None:
        return False
    if verb.dep == "conj" and not verb.first(*SUBJECTS):
        # Between "I" and a later verb, another subject is the likelier owner of it.
        between = (word for word in sentence.words if subject.start < word.start < verb.start)
        return any(word.dep in SUBJECTS and word.lower != subject.lower for word in between)
    # "Mr. Chair, the sector is in crisis" is not about the chair.
    commas = sum(word.text == "," for word in sentence.words if subject.start < word.start < verb.start)
    return commas == 1 and subject.first("appos") is not None


def _is_astray(edge: Edge, head: Word, clause: Clause, sentence: Sentence) -> bool:
    """Whether the value may not be this verb's, or is not all that the verb has."""
    verb, thing = clause.verb, clause.verb.first("dobj")
    is_object = head.dep in ("dobj", "pobj") or (head.dep == "conj" and edge.relation.split()[-1] != "be")
    can_be_noun = head.is_name or not head.classes or "noun" in head.classes
    if is_object and head.pos in ("ADJ", "ADV", "DET", "ADP", "AUX", "INTJ") and not can_be_noun:
        return True
    if head.is_verb:  # "Make their lives better" is not "make their lives".
        needed = [word for each in head.subtree() for word in each.all("oprd", "ccomp", "acomp", "attr")]
        if any(word.text not in edge.value for word in needed):
            return True
    if head is thing or (
        head.dep == "conj" and thing in [*head.ancestors()] and not edge.relation.endswith(" as")
    ):
        return _is_half_an_object(head, verb)
    preposition = head.head if head.dep in ("pobj", "pcomp") else None
    if preposition is None or preposition.head is not verb:
        return False
    if thing is None:
        is_objectless = verb.lemma in VERBS["transitive"] and not verb.first("auxpass", "prt")
        return is_objectless or _leans_on_the_first(preposition, verb)
    # After an object, a phrase may be the object's, or need more of it than the relation has.
    distance = sum(thing.start < word.start < preposition.start for word in sentence.words)
    is_loose = preposition.lower not in WORDS["close_prepositions"] and not head.is_name
    return (
        is_loose
        or thing.has("of")
        or (distance > _NEAR and len(sentence.words) > _LONG)
        or "not" in clause.mood
    )


def _leans_on_the_first(preposition: Word, verb: Word) -> bool:
    """In "I stick to Instacart for groceries", nobody sticks for groceries. One does move from, and to."""
    first = next((word for word in verb.all("prep") if word.start > verb.start and not _is_time(word)), None)
    if first is None or preposition.start <= first.start or preposition.lower in ("because", "due"):
        return False
    is_placed = verb.lemma in VERBS["placed"] and first.lower not in ("on", "of", "about")
    return not (is_placed or verb.first("auxpass")) or verb.phrasal in ("get back", "come back")


def _is_time(preposition: Word) -> bool:
    return any(map(is_time, preposition.all("pobj")))


def _is_half_an_object(thing: Word, verb: Word) -> bool:
    """As in "I got it to work", "I use Japan as an example" and "I know very little Rust"."""
    after = [word for word in verb.children if word.start > thing.start]
    is_caused = verb.lemma in VERBS["causing"] | {"have", "want", "find", "see"}
    is_scarce = thing.has("little", "few") and not thing.first("det", "poss")
    return is_scarce or any(
        (is_caused and word.dep in ("xcomp", "ccomp", "oprd"))
        or (word.lower == "as" and verb.lemma in ("use", "see"))
        for word in after
    )


def says_something(subject: str, edge: Edge, clause: Clause, people: set[str], *, is_dated: bool) -> bool:
    """It takes two specific things to make a fact, or one and a verb that tells something. `people` talk."""
    of_subject, of_value = _weight(subject, clause.subject, people), _weight(edge.value, edge.head, people)
    if edge.relation.rpartition(" ")[2] in WORDS["loose_prepositions"] and of_value < _NAME:
        return False
    is_unreal = not _UNREAL.isdisjoint(clause.mood) and "not" not in clause.mood
    total = of_value + _relation_weight(edge, clause) + is_dated - is_unreal
    if subject in people:
        return of_value > 0 and total >= 2 and (is_dated or not _is_passing(edge, of_value, clause))
    if edge.value.lower() in WORDS["states"] or (is_dated and edge.head is None):
        return of_subject > 0
    return min(of_subject, of_value) > 0 and of_subject + min(total, of_value + 1) >= 4


def _is_passing(edge: Edge, weight: int, clause: Clause) -> bool:
    """Whether it is advice, a mood of the moment, or a weak verb on what only the listener knows."""
    head, verb = edge.head, clause.verb
    if "would" in clause.mood and not regex.search(r"like|love|prefer|recommend", edge.relation):
        return True  # "I'd delete the folder."
    if edge.relation == "have" and verb.has("we") and clause.tense == "present" and head:
        return head.lemma not in ROLES  # "We have a problem" is "there is one".
    if head is None or weight == _NAME:
        return False
    if edge.relation.split()[-1] == "be" and head.pos in ("ADJ", "VERB"):
        return head.lower not in WORDS["conditions"]
    is_known = (
        head.dep == "dobj" and head.has("the", "this", "that", "these", "those") and not head.first("prep")
    )
    return is_known and verb.phrasal in VERBS["weak"] and not {"decide to", "will"} & set(clause.mood)


def _relation_weight(edge: Edge, clause: Clause) -> int:
    verb, head = clause.verb, edge.head
    words = edge.relation.split()
    told = sum(word not in _IDLE and word not in VERBS["framing"] for word in words)
    is_new = head is not None and (
        head.has("a", "an") or bool(head.first("nummod")) or words == ["not", "have"]
    )
    is_acquired = is_new and words[-1] in VERBS["acquiring"] | {"make"}
    is_personal = not VERBS["personal"].isdisjoint({words[-1], " ".join(words[-2:])})
    return min(told, 2) + (
        head is None
        or is_acquired
        or is_personal
        or verb.phrasal in VERBS["telling"]
        or bool(set(words) & OPINIONS)
    )


def _weight(text: str, head: Word | None, people: set[str]) -> int:
    """3 for what has a name or a number, 2 for a phrase or somebody's relative, 1 for a word, else 0."""
    if text in people:
        return _NAME
    for name in people:
        text = text.replace(f"{name}'s ", "").replace(name, "")
    telling = [word for word in words(text) if word not in _IDLE and word.removesuffix("s") not in _IDLE]
    # A capital may only open the sentence.
    opens = head is not None and not head.is_name and min(word.start for word in head.subtree()) == 0
    under = list(head.subtree()) if head else []
    is_named = any((word.is_jargon or word.is_name) and word.text in text for word in under)
    if _NAMED.search(text[1:] if opens and head and head.pos != "PRON" else text) or is_named:
        return _NAME
    is_kin = head is not None and (head.lemma in ROLES | WORDS["groups"] or head.pos == "PRON")
    return min(len(telling) + (is_kin and bool(telling)), 2)
