"""Finds the clauses that a sentence asserts, each with its subject, mood and tense."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from kgstore.language.extraction.lexicon import CHAT, VERBS, WORDS
from kgstore.language.extraction.phrases import is_speaker
from kgstore.language.extraction.syntax import Sentence, Word
from kgstore.model import Tense

_SUBJECTS = ("nsubj", "nsubjpass", "csubj", "expl")
_GIVING_FACTS = frozenset(
    {"because", "cause", "cuz", "since", "although", "though", "as", "while", "so", "but"}
)
_GIVING_PAST_FACTS = frozenset({"when", "after", "before", "until", "once", "where"})


@dataclass(frozen=True)
class Clause:
    """A verb and what frames it."""

    verb: Word
    subject: Word | None
    """None for the speaker, where chat style has dropped the "I"."""
    mood: tuple[str, ...] = ()
    """What stands before the verb in its relation: "not", "might", "want to"."""
    tense: Tense = "present"
    ended: bool = False
    outer: "Clause | None" = None
    """The clause whose time it shares."""

    @property
    def is_about_speaker(self) -> bool:
        return self.subject is None or is_speaker(self.subject)


def clauses(sentence: Sentence) -> Iterator[Clause]:
    """The clauses of `sentence` that state something, plainly or in a mood."""
    for root in sentence.roots:
        if _is_subjectless_activity(root):
            yield from _expanded(_framed(root, None, ()), ())
        else:
            yield from _independent(root, ())
    for word in sentence.words:
        if word.dep == "relcl":
            yield from _relative(word)


def _is_subjectless_activity(root: Word) -> bool:
    """ "Working on the migration today." """
    opens = all(child.dep in ("advmod", "npadvmod") for child in root.children if child.start < root.start)
    return root.tag == "VBG" and opens and root.lemma not in VERBS["asides"] and not root.first("ccomp")


def _independent(verb: Word, stance: tuple[str, ...]) -> Iterator[Clause]:
    """The clauses under a verb that has to bring its own subject. `stance` is hearsay or a wish."""
    subject = verb.first(*_SUBJECTS)
    if verb.lemma == "be" and verb.has("when", "since") and verb.first("attr", "acomp"):
        return  # "When I was a boy" only gives a time.
    if subject and verb.is_verb and not _is_inverted(verb, subject):
        yield from _expanded(_framed(verb, subject, stance), stance)
        return
    # An imperative or a fragment says nothing, but a clause beside it may.
    for child in verb.all("conj", "parataxis", "ccomp"):
        if child.dep != "ccomp" or child.start < verb.start:
            yield from _independent(child, stance)


def _is_inverted(verb: Word, subject: Word) -> bool:
    """Whether it asks. "Here is my dog" does not."""
    if any(child.lower in CHAT["question_words"] for child in verb.all("advmod", "dobj", "attr", "nsubj")):
        return verb.dep not in ("advcl", "relcl")
    first = verb.first("aux", "auxpass") or verb
    return first.start < subject.start and not verb.has("here", "there")


def _framed(verb: Word, subject: Word | None, stance: tuple[str, ...]) -> Clause:
    auxiliaries = verb.all("aux", "auxpass")
    modals = [word.lemma for word in auxiliaries if word.lemma in VERBS["modals"]]
    adverbs = [word for child in verb.all("advmod", "neg", "intj", "npadvmod") for word in child.subtree()]
    said = {word.lower for word in adverbs}
    if (
        modals == ["would"]
        and (verb.tag == "VBN" or verb.lower == "better")
        and verb.has("'d")
        and not verb.has("have")
    ):
        modals = []  # "I'd moved" is "I had moved".
    no_longer = {"no", "longer"} <= said
    is_negated = _is_negated(verb) or no_longer
    hedges = sorted(said & WORDS["hedges"])[:1]
    mood = (*stance, *hedges, *modals, *(["not"] if is_negated else []))
    is_over = no_longer or (is_negated and _says_any_more(verb))
    return Clause(verb, subject, mood, _tense(verb, auxiliaries, modals), is_over)


def _is_negated(verb: Word) -> bool:
    words = [child for one in (verb, *verb.all("acomp", "attr")) for child in one.all("neg", "advmod")]
    is_additive = verb.has("only") or any(word.has("only") for word in verb.all("preconj"))
    return not is_additive and any(word.lower in WORDS["negations"] for word in words)


def _says_any_more(verb: Word) -> bool:
    return any(
        word.lower == "anymore" or (word.lower in ("more", "longer") and word.has("any"))
        for word in verb.subtree()
    )


def _tense(verb: Word, auxiliaries: list[Word], modals: list[str]) -> Tense:
    if "will" in modals or "shall" in modals:
        return "future"
    is_perfect = any(word.lemma == "have" or word.lower in ("'s", "'d") for word in auxiliaries)
    if (auxiliaries or [verb])[0].tag == "VBD" or (verb.tag == "VBN" and not auxiliaries):
        return "past"
    if is_perfect and verb.tag == "VBN":
        # "I've lived here since 2019" still holds, and "I've got a dog" is no event.
        still_holds = verb.has("since", "for", "always") and verb.lemma in VERBS["lasting"]
        return "present" if still_holds or verb.lower == "got" else "past"
    return "present"


def _expanded(clause: Clause, stance: tuple[str, ...]) -> Iterator[Clause]:
    """`clause`, or the clause that it introduces, and then those that hang from it."""
    verb = clause.verb
    inner = _chained(clause)
    if inner:
        yield from _expanded(inner, stance)
    else:
        yield clause
    for child in verb.children:
        if child.dep == "conj" and child.is_verb:
            yield from _coordinate(child, clause, stance)
        elif _is_participial(child, clause):
            yield from _expanded(replace(clause, verb=child, outer=clause), stance)
        elif child.dep == "advcl":
            yield from _adverbial(child, clause, stance)
        elif child.dep in ("ccomp", "parataxis"):
            yield from _complement(child, clause, stance)
        elif child.dep == "acomp" and child.lower in WORDS["factive_adjectives"]:
            for complement in child.all("ccomp"):
                yield from _independent(complement, stance)


def _is_participial(verb: Word, main: Clause) -> bool:
    """Whether it is a second activity of the subject: "we spent the day hiking in the Alps"."""
    is_bare = verb.tag == "VBG" and not verb.first(*_SUBJECTS, "aux") and not verb.has("when", "without")
    is_adjunct = verb.dep == "advcl" or (verb.dep == "xcomp" and main.verb.first("dobj") is not None)
    return is_bare and is_adjunct and main.is_about_speaker and "not" not in main.mood


def _chained(clause: Clause) -> Clause | None:
    """The clause that a verb such as "want to" or "start" leads into."""
    verb = clause.verb
    adjective = verb.first("acomp") if verb.lemma in ("be", "feel") else None
    inner = verb.first("xcomp", *(["ccomp"] if verb.lemma == "help" else [])) or (
        adjective.first("xcomp") if adjective else None
    )
    if inner is None or not inner.is_verb or verb.first("dobj", "attr") or inner.first(*_SUBJECTS):
        return None
    if not inner.is_infinitive and verb.phrasal not in VERBS["aspectual"]:
        return None
    if inner.is_infinitive and verb.lemma in VERBS["purposive"] and verb.lower != "going":
        return None
    negation = ("not",) if _is_negated(inner) else ()
    chained = replace(clause, verb=inner, outer=clause)
    if verb.lower == "used" and not verb.first("auxpass"):
        return replace(chained, mood=(*clause.mood, *negation), tense="past", ended=True)
    if verb.lower == "going" and clause.tense != "past":
        return replace(chained, mood=("will", *clause.mood, *negation), tense="future")
    link = f"{verb.lemma} {adjective.lower}" if adjective else predicate(verb)
    link = "plan" if verb.lower == "going" else link
    return replace(chained, mood=(*clause.mood, f"{link} to" if inner.is_infinitive else link, *negation))


def predicate(verb: Word) -> str:
    """The verb as a relation has it: "give up", or "be born" for a passive."""
    passive = verb.all("auxpass")
    if passive and verb.tag in ("VBN", "VBD") and not (passive[-1].lower == "'s" and verb.first("dobj")):
        return " ".join([passive[-1].lemma, verb.lower, *(word.lower for word in verb.all("prt"))])
    return verb.phrasal


def _coordinate(verb: Word, first: Clause, stance: tuple[str, ...]) -> Iterator[Clause]:
    if verb.first(*_SUBJECTS):
        yield from _independent(verb, stance)
    elif verb.tag in ("VBD", "VBZ") and not first.mood or verb.all("aux") and not verb.is_infinitive:
        yield from _expanded(replace(_framed(verb, first.subject, stance), outer=first), stance)
    elif verb.tag == first.verb.tag or {verb.tag, first.verb.tag} in ({"VB", "VBP"}, {"VBD", "VBN"}):
        # "I don't drink or smoke" denies both, and "I don't drink but smoke" only one.
        mood = tuple(word for word in first.mood if word != "not" or not first.verb.has("but"))
        mood += ("not",) if _is_negated(verb) and "not" not in mood else ()
        yield from _expanded(replace(first, verb=verb, mood=mood, outer=first), stance)
    elif verb.tag in ("VBD", "VBN") or (verb.tag in ("VBG", "VBP") and not first.mood):
        yield from _expanded(_framed(verb, first.subject, stance), stance)


def _adverbial(verb: Word, main: Clause, stance: tuple[str, ...]) -> Iterator[Clause]:
    marks = {word.lower for word in verb.all("mark", "advmod")} & (
        _GIVING_FACTS | _GIVING_PAST_FACTS | {"like"}
    )
    if "like" in marks or verb.has("whenever", "whether", "that", "how", "why", "what"):
        return
    for clause in _independent(verb, stance):
        is_purpose = "so" in marks and {"can", "could"} & set(clause.mood)
        if not is_purpose and (clause.tense == "past" or not marks & _GIVING_PAST_FACTS):
            yield clause


def _complement(verb: Word, main: Clause, stance: tuple[str, ...]) -> Iterator[Clause]:
    governor = main.verb
    kind = governor.phrasal
    is_spliced = verb.dep == "parataxis" or verb.start < governor.start or _follows_pause(verb, governor)
    adjective = governor.first("acomp")
    if main.mood and not is_spliced:
        if kind == "believe" and main.mood == ("can", "not"):
            yield from _independent(verb, stance)
    elif kind in VERBS["reporting"]:
        if not verb.has('"') and not governor.has('"'):  # The "I" of a quotation is someone else.
            yield from _independent(verb, stance or ("reportedly",))
    elif kind in VERBS["believing"]:
        if main.is_about_speaker and kind != "doubt" and not verb.has("like"):
            yield from _independent(verb, stance or ("probably",))
    elif kind in VERBS["wishing"]:
        wishes = _independent(verb, ()) if main.is_about_speaker else iter(())
        for wish in (wish for wish in wishes if wish.is_about_speaker):
            mood = tuple(word for word in wish.mood if word not in VERBS["modals"])
            yield replace(wish, mood=(f"{kind} to", *mood), tense="present")
    elif (
        is_spliced
        or kind in VERBS["factive"]
        or (adjective and adjective.lower in WORDS["factive_adjectives"])
    ):
        yield from _independent(verb, stance)


def _follows_pause(verb: Word, governor: Word) -> bool:
    return any(
        governor.start < mark.start < verb.start and mark.text != '"' for mark in governor.all("punct")
    )


def _relative(verb: Word) -> Iterator[Clause]:
    """ "Lena, who lives in Oslo" and "the book that I read". What is only wanted has no facts."""
    noun, subject = verb.head, verb.first(*_SUBJECTS)
    if noun is None or subject is None:
        return
    if any(above.lemma in VERBS["unreal"] or above.all("neg") for above in verb.ancestors()):
        return
    if subject.tag in ("WP", "WDT") or subject.lower == "that":
        if noun.is_name or (noun.has("my", "our") and subject.lower == "who"):
            yield from _expanded(_framed(verb, noun, ()), ())
    elif is_speaker(subject):
        yield from _expanded(_framed(verb, subject, ()), ())
