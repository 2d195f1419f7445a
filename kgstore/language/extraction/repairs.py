"""Puts right the mistakes that the parser makes most often in conversation."""

from kgstore.language.extraction.lexicon import WORDS
from kgstore.language.extraction.syntax import Sentence, Word


def repair(sentence: Sentence) -> Sentence:
    """`sentence`, with its tree changed in place."""
    for word in sentence.words:
        _lemmatize_clitic(word)
        _free_noun_from_date(word)
    for word in sentence.words:
        _lift_preposition(word)
        _join_complex_preposition(word)
    return sentence


def _lemmatize_clitic(word: Word) -> None:
    if word.is_verb:
        word.lemma = {"'ve": "have", "'ll": "will", "'d": "would", "ca": "can", "wo": "will"}.get(
            word.lower, "be" if word.lower in ("'s", "'m", "'re") else word.lemma
        )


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


def _lift_preposition(word: Word) -> None:
    """In "I moved from Berlin to Lisbon", "to Lisbon" tells of the move and not of Berlin.

    Names, pronouns and dates take no phrase but one with "of", so theirs go to the verb.
    """
    noun = word.head
    if word.dep != "prep" or word.lower == "of" or noun is None or noun.is_verb:
        return
    is_path = word.lower == "to" and noun.head is not None and noun.head.lower == "from"
    is_closed = noun.is_name or noun.is_date or noun.tag == "PRP" or noun.lemma in ("lot", "bit")
    if noun.lower == "from" or is_path or (is_closed and noun.dep in ("dobj", "pobj", "npadvmod")):
        verb = next((above for above in noun.ancestors() if above.is_verb), None)
        if verb:
            word.attach(verb, "prep")


def _join_complex_preposition(word: Word) -> None:
    """In "I got back from Rome", "back" is a particle and "from Rome" is the verb's."""
    verb = word.head
    if word.dep == "advmod" and word.lower in WORDS["directions"] and verb and verb.is_verb:
        for preposition in word.all("prep"):
            preposition.attach(verb, "prep")
        # "I moved back to Oslo" is a move like any other.
        if verb.lemma not in ("move", "go", "relocate") or word.lower not in ("back", "over", "home"):
            word.dep = "prt"
