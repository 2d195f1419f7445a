"""Builds the text of a subject or a value, which must be specific and short, with no pronoun left in it."""

from collections.abc import Collection, Iterator

import regex

from kgstore.language.extraction.assertions.coreference import Referents, full_name, name_of
from kgstore.language.extraction.parsing.syntax import Word
from kgstore.language.lexicon import ROLES, WORDS
from kgstore.language.terms import STOP_WORDS

MAX_WORDS = 12
MAX_LENGTH = 120
"""Characters in a phrase, not counting the names put in for its pronouns."""

_MODIFIERS = ("det", "predet", "poss", "case", "compound", "amod", "nmod", "nummod", "quantmod")
_ARGUMENTS = ("nsubj", "nsubjpass", "aux", "auxpass", "neg", "prt", "dobj", "dative", "attr", "acomp", "oprd")
_COMPLEMENTS = ("pobj", "pcomp", "xcomp", "ccomp")
_EXTRAS = ("prep", "agent", "acl", "relcl")
_EMPTY = STOP_WORDS | WORDS["praise"] | WORDS["pointers"] | WORDS["quantities"] | WORDS["intensifiers"]
_VAGUE = WORDS["vague"] | WORDS["light_verbs"]
_DASH = regex.compile(r"[–—]|[-:] ")
_IDENTIFIER = regex.compile(r"#[0-9]+|[A-Z]{2,}-[0-9]+|v?[0-9]+(?:\.[0-9]+)+")
_CLEAN = regex.compile(r"[\w$€£#.].*(?<=[\w+#%])|\w")


class _NeedsContextError(Exception):
    """The phrase needs a word whose meaning lies outside it."""


def is_time(word: Word) -> bool:
    """Whether `word` heads a date, a time of day or a duration."""
    if word.is_date or regex.fullmatch(r"[0-9]{1,2}(?::[0-9]{2}|(?::[0-9]{2})? ?[ap]m)", word.lower):
        return True
    return word.lemma in WORDS["times"] and not any(part.is_name for part in word.all("compound"))


def listed(word: Word) -> Iterator[Word]:
    """The things that `word` heads: each of a list, and what "a lot of" counts."""
    for item in word.conjuncts():
        counted = next((of.first("pobj") for of in item.all("prep") if of.lower == "of"), None)
        if counted and item.lower.removesuffix("s") in WORDS["quantities"]:
            yield from listed(counted)
        else:
            yield item


def phrase(head: Word, referents: Referents, without: Collection[Word] = ()) -> str | None:
    """The phrase under `head`, or None where it would not make sense alone."""
    if is_time(head):
        return None
    if head.pos == "PRON":
        return referents.of(head) if head.tag == "PRP" or head.lower == "this" else None
    if identifier := _identifier(head):
        return identifier
    if head.lemma in ROLES and not head.has("a", "an") and (name := name_of(head)):
        return full_name(name)
    roles = [part for part in head.all("compound") if part.lemma in ROLES]
    if head.is_name and any(role.first("poss") or head.first("poss") for role in roles):
        return full_name(head)  # "My sister Lena" is Lena.
    dash = _DASH.search(referents.sentence.text, head.end)
    end = dash.start() if dash else len(referents.sentence.text)
    for depth in (3, 2, 1, 0):
        try:
            gathered = _gather(head, referents, depth, [*without, *head.all("conj")])
        except _NeedsContextError:
            return None
        before_dash = {word for word in gathered if word.start < end}
        words = _trimmed(sorted(before_dash, key=lambda word: word.start), head)
        if len(words) <= MAX_WORDS and sum(len(word.text) + 1 for word in words) <= MAX_LENGTH:
            text = _spelled(words, referents)
            return text if _is_specific(words, head) and _CLEAN.fullmatch(text) else None
    return None


def _identifier(head: Word) -> str | None:
    """A ticket or a version is its own node, whatever it is called: "the chart version 1.4.2", "PR #659"."""
    labels = head.all("nummod", "appos") if head.lemma in WORDS["labels"] else []
    names = (word.text for word in (head, *labels) if word.is_name)
    return next(filter(_IDENTIFIER.fullmatch, names), None)


def _gather(word: Word, referents: Referents, depth: int, without: Collection[Word]) -> list[Word]:
    """`word` with all that it needs, and its optional phrases down to `depth`."""
    _check(word, referents)
    words = [word]
    for child in word.children:
        if child in without or _is_subjects_own(child, referents):
            continue
        if _is_required(child, word):
            words += _gather(child, referents, depth, without)
        elif depth and _is_optional(child, word):
            try:
                extra = _gather(child, referents, depth - 1, without)
            except _NeedsContextError:
                continue
            if _is_specific(extra, child):
                words += extra
        elif child.dep == "conj":
            words += _coordinated(child, referents)
    return words


def _is_subjects_own(word: Word, referents: Referents) -> bool:
    """The "its" of "Acme renewed its contract" can be left out."""
    if word.lower not in ("its", "their") or referents.of(word):
        return False
    subject = next(filter(None, (above.first("nsubj") for above in word.ancestors())), None)
    return subject is not None and subject.pos != "PRON" and subject.start < word.start


def _coordinated(conjunct: Word, referents: Referents) -> list[Word]:
    """The "and friends" of "family and friends"."""
    assert conjunct.head
    if conjunct.pos == "PRON" or conjunct.is_verb != conjunct.head.is_verb or conjunct.first("nsubj"):
        return []
    if conjunct.is_verb and conjunct.first("prep") and not conjunct.first("dobj"):
        return []  # The "fighting" of "fighting for fair pay" says something else.
    try:
        return [*conjunct.head.all("cc")[:1], *_gather(conjunct, referents, 0, ())]
    except _NeedsContextError:
        return []


def _check(word: Word, referents: Referents) -> None:
    """Raises if `word` makes no sense outside its sentence."""
    is_relative = word.tag in ("WDT", "WP") and word.head is not None and word.head.dep == "relcl"
    is_pronoun = word.pos == "PRON" and word.dep != "det" and not is_relative
    if is_pronoun and (word.lower in ("i", "we", "you") or referents.of(word) is None):
        raise _NeedsContextError
    if word.dep in ("pobj", "dobj") and is_time(word) and not word.first("prep"):
        raise _NeedsContextError
    if word.dep in ("prep", "agent") and not word.first("pobj", "pcomp", "prep"):
        raise _NeedsContextError
    if word.dep == "pobj" and word.head and f"{word.head.lower} {word.lemma}" in WORDS["idioms"]:
        raise _NeedsContextError


def _is_required(child: Word, head: Word) -> bool:
    if child.is_date and child.dep != "pobj":
        return False
    if child.dep in _MODIFIERS and child.start > head.start:
        return child.dep == "case" or (child.start == head.end + 1 and not child.children)
    if child.dep in (*_MODIFIERS, *_ARGUMENTS, *_COMPLEMENTS):
        return True
    pronouns = [word for word in child.all("pobj") if word.pos == "PRON"]
    if any(child.lower in ("of", "like") or word.lower.endswith("self") for word in pronouns):
        return True  # "A fan of them" is not just "a fan", nor "days like these" just "days".
    if head.dep in _MODIFIERS:  # All of "black and white" in "black and white photos".
        return child.dep != "punct" and child.lower not in WORDS["intensifiers"]
    return child.dep == "advmod" and (child.tag == "WRB" or (head.is_verb and _is_manner(child, head)))


def _is_manner(adverb: Word, verb: Word) -> bool:
    return adverb.start == verb.end + 1 and adverb.lower not in STOP_WORDS | WORDS["intensifiers"]


def _is_optional(child: Word, head: Word) -> bool:
    if child.dep not in _EXTRAS or child.start < head.start or _after_pause(child):
        return False
    if any(other.start < child.start for other in head.all("conj")):  # It may modify only the conjunct.
        return child.lower == "of" and child.first("pobj") is not None
    if child.dep in ("acl", "relcl"):
        subject = child.first("nsubj", "nsubjpass")
        is_personal = any(word.is_speaker and word.dep != "poss" for word in child.all("dobj", "dative"))
        return not head.is_name and not is_personal and (subject is None or subject.lower in ("that", "who"))
    return child.lower not in WORDS["idle_prepositions"]


def _after_pause(word: Word) -> bool:
    assert word.head
    return any(word.head.end <= mark.start < word.start for mark in word.head.all("punct"))


def _trimmed(words: list[Word], head: Word) -> list[Word]:
    """`words` without the articles and the praise before the head."""
    dropped: set[Word] = set()
    for word in head.children:
        is_praise = word.dep == "amod" and word.text in WORDS["praise"] | WORDS["pointers"]
        is_teams = word.lower == "our" and (head.is_name or head.lemma in WORDS["systems"])
        if (
            word.dep in ("det", "predet")
            or word.tag == "TO"
            or is_praise
            or is_teams
            or _is_recency_word(word, head)
        ):
            dropped.update(word.subtree())
    kept = [word for word in words if word not in dropped]
    while kept[0] is not head and kept[0].pos in ("DET", "PUNCT", "CCONJ"):
        del kept[0]
    while kept[-1] is not head and kept[-1].pos in ("DET", "PUNCT", "CCONJ"):
        del kept[-1]
    return kept


def _is_recency_word(word: Word, head: Word) -> bool:
    """The "new" of "the new Ledger" and of "my new favourite", which are the same thing a week later."""
    return word.text in ("new", "current", "latest") and (head.is_name or head.has(*WORDS["favourites"]))


def _is_specific(words: list[Word], head: Word) -> bool:
    """Whether some word names a thing. An adjective does not save a vague noun: "big step"."""
    if head.dep == "pobj" and len(words) == 1 and _is_count(head):
        return False
    if len(words) == 1 and head.has("that", "those") and head.dep == "pobj" and not head.is_name:
        return False  # "That series" refers to something that was named earlier.
    if head.lemma in ("one", "ones", "other") and not any(word.lower == "of" for word in words):
        return False
    content = [
        word
        for word in words
        if word.pos not in ("PUNCT", "PART", "AUX") and (word.lower not in _EMPTY or _is_title(word))
    ]
    if head.lemma in WORDS["vague"] and not head.is_name and not head.first("poss"):
        content = [word for word in content if word.pos not in ("ADJ", "NUM", "ADV") or word.text.isdigit()]
    if len(content) == 1 and content[0] is head and head.lemma in WORDS["abstractions"]:
        is_counted = head.head is not None and head.head.lower == "of"
        return head.is_name or (head.dep in ("nsubj", "pobj") and not is_counted)
    return any(word.is_name or _VAGUE.isdisjoint({word.lemma, word.lower}) for word in content)


def _is_count(word: Word) -> bool:
    """Whether it is a number that needs a noun: "two", "4th"."""
    is_ordinal = regex.fullmatch(r"[0-9]+(?:st|nd|rd|th)", word.lower) is not None
    return is_ordinal or (word.tag == "CD" and word.text.isalpha())


def _is_title(word: Word) -> bool:
    return word.is_name and word.text.istitle() and word.lower not in STOP_WORDS


def _spelled(words: list[Word], referents: Referents) -> str:
    text, end = "", 0
    for word in words:
        spelling = word.text
        is_pronoun = word.tag in ("PRP", "PRP$") or (word.lower == "this" and word.dep != "det")
        if is_pronoun and (name := referents.of(word)):
            spelling = f"{name}'s" if word.dep == "poss" else name
        gap = referents.sentence.text[end : word.start] if text else ""
        text += (gap if gap in ("", ", ", "/") else " ") + spelling
        end = word.end
    return text
