"""Puts right the mistakes that the parser makes most often in conversation."""

from kgstore.language.extraction.lexicon import VERBS, WORDS
from kgstore.language.extraction.syntax import Sentence, Word


def repair(sentence: Sentence) -> Sentence:
    """`sentence`, with its tree changed in place."""
    for word in sentence.words:
        _lemmatize_clitic(word)
        _find_verb(word)
        _find_subject(word)
        _free_noun_from_date(word)
        _join_version(word)
    for word in sentence.words:
        _lift_preposition(word)
        _lift_activity(word)
        _join_complex_preposition(word)
    return sentence


def _lemmatize_clitic(word: Word) -> None:
    if word.is_verb:
        word.lemma = {"'ve": "have", "'ll": "will", "'d": "would", "ca": "can", "wo": "will"}.get(
            word.lower, "be" if word.lower in ("'s", "'m", "'re") else word.lemma
        )


def _find_verb(root: Word) -> None:
    """ "Our cluster runs on Linux" is a sentence, and no phrase about runs."""
    if (
        root.head is None
        and root.tag == "NNS"
        and root.lemma in VERBS["stative"]
        and root.first("prep", "appos")
    ):
        before = [child for child in root.children if child.start < root.start]
        if before and before[-1].dep == "compound":
            root.pos, root.tag, before[-1].dep = "VERB", "VBZ", "nsubj"
            for modifier in before[:-1]:
                modifier.attach(before[-1], modifier.dep)
            for thing in root.all("appos"):
                thing.dep = "dobj"


def _find_subject(verb: Word) -> None:
    """A name just before a finite verb that lacks a subject is its subject."""
    if verb.tag in ("VBD", "VBZ") and not verb.first("nsubj", "nsubjpass", "csubj", "expl"):
        for word in verb.all("advmod", "npadvmod", "intj"):
            if word.is_name and not word.is_date and word.end + 1 == verb.start:
                word.dep = "nsubj"


def _free_noun_from_date(word: Word) -> None:
    """In "I joined Acme last week", Acme is the object, and no modifier of "week"."""
    if not word.is_date or word.head is None:
        return
    nouns = [child for child in word.all("compound", "nmod", "nsubj") if not child.is_date]
    if nouns and nouns[-1].pos in ("NOUN", "PROPN"):
        noun = nouns[-1]
        for child in [child for child in word.children if child.start < noun.start]:
            child.attach(noun, child.dep)
        noun.attach(word.head, "pobj" if word.dep == "pobj" else "dobj")


def _join_version(word: Word) -> None:
    """The 15 of "Postgres 15" is part of the name."""
    if word.tag == "CD" and word.head and not word.is_date and not word.children:
        name = next((one for one in word.head.children if one.is_name and one.end + 1 == word.start), None)
        if name:
            word.attach(name, "nummod")


def _lift_preposition(word: Word) -> None:
    """In "I moved from Berlin to Lisbon", "to Lisbon" tells of the move and not of Berlin.

    Names, pronouns and dates take no phrase but one with "of", so theirs go to the verb. So does a
    named place after an object, which then gets a node of its own.
    """
    noun = word.head
    if word.dep != "prep" or word.lower == "of" or noun is None or noun.is_verb:
        return
    is_path = noun.lower == "from" or (
        word.lower == "to" and noun.head is not None and noun.head.lower == "from"
    )
    is_closed = noun.is_name or noun.is_date or noun.tag == "PRP" or noun.lemma in ("lot", "bit")
    names_place = word.lower in ("at", "in", "to", "from") and any(one.is_name for one in word.all("pobj"))
    is_lifted = is_path or (is_closed and noun.dep in ("dobj", "pobj", "npadvmod"))
    if is_lifted or (names_place and (noun.dep == "dobj" or (noun.head and noun.head.lower == "as"))):
        verb = next((above for above in noun.ancestors() if above.is_verb), None)
        if verb:
            word.attach(verb, "prep")


def _lift_activity(word: Word) -> None:
    """In "we had a great time hiking", it was we who hiked."""
    noun = word.head
    if word.tag == "VBG" and word.dep == "acl" and noun and noun.head and noun.dep in ("dobj", "npadvmod"):
        if noun.lemma in WORDS["times"] | {"blast", "fun", "experience"} and not word.first("nsubj"):
            word.attach(noun.head, "advcl")


def _join_complex_preposition(word: Word) -> None:
    """In "I got back from Rome", "back" is a particle and "from Rome" is the verb's."""
    verb = word.head
    if word.dep == "advmod" and word.lower in WORDS["directions"] and verb and verb.is_verb:
        for preposition in word.all("prep"):
            preposition.attach(verb, "prep")
        # "I moved back to Oslo" is a move like any other.
        if verb.lemma not in ("move", "go", "relocate") or word.lower not in ("back", "over", "home"):
            word.dep = "prt"
