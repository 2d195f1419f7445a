"""Finds the clauses that a sentence asserts, whether as facts or in a mood such as "might" or "want to"."""

from collections.abc import Iterator
from dataclasses import replace

from kgstore.language.extraction.assertions.frames import Clause, Mood, chained, framed, is_negated
from kgstore.language.extraction.parsing.syntax import SUBJECTS, ParsedSentence, Word
from kgstore.language.lexicon import CHAT, VERBS, WORDS


def clauses(sentence: ParsedSentence) -> Iterator[Clause]:
    for word in sentence.words:
        if word.head is None and _is_subjectless_activity(word):
            yield from _expanded(framed(word, None, ()), ())
        elif word.head is None:
            yield from _independent(word, ())
    for word in sentence.words:
        if word.dep == "relcl":
            yield from _relative(word)


def _is_subjectless_activity(root: Word) -> bool:
    """Whether it is like "Working on the migration today"."""
    before = (child for child in root.children if child.start < root.start)
    if root.tag != "VBG" or any(child.dep not in ("advmod", "npadvmod", "punct") for child in before):
        return False
    is_subject = any(word.dep in ("ccomp", "parataxis") or word.lemma == "be" for word in root.subtree())
    return not is_subject and root.lemma not in VERBS["asides"]


def _independent(verb: Word, stance: Mood) -> Iterator[Clause]:
    """The clauses under a verb that needs a subject of its own. `stance` is the mood that they inherit."""
    subject = verb.first(*SUBJECTS)
    if verb.lemma == "be" and verb.has("when", "since") and verb.first("attr", "acomp"):
        return  # "When I was a boy" only gives a time.
    if subject and verb.is_verb and not _asks(verb, subject):
        yield from _expanded(framed(verb, subject, stance), stance)
        return
    # An imperative or a fragment says nothing, but a clause beside it may.
    for child in verb.all("conj", "parataxis", "ccomp"):
        if child.dep != "ccomp" or child.start < verb.start:
            yield from _independent(child, stance)


def _asks(verb: Word, subject: Word) -> bool:
    if any(child.lower in CHAT["question_words"] for child in verb.all("advmod", "dobj", "attr", "nsubj")):
        return verb.dep not in ("advcl", "relcl")
    first = verb.first("aux", "auxpass") or verb
    return first.start < subject.start and not verb.has("here", "there")


def _expanded(clause: Clause, stance: Mood) -> Iterator[Clause]:
    """`clause`, or the one that it is `chained` to, followed by its coordinate and subordinate clauses."""
    inner = chained(clause)
    yield from _expanded(inner, stance) if inner else [clause]
    for child in clause.verb.children:
        if child.dep == "conj" and child.is_verb:
            yield from _coordinate(child, clause, stance)
        elif _is_second_activity(child, clause):
            yield from _expanded(replace(clause, verb=child, outer=clause), stance)
        elif child.dep == "advcl":
            yield from _adverbial(child, stance)
        elif child.dep in ("ccomp", "parataxis"):
            yield from _complement(child, clause, stance)
        elif child.dep == "acomp" and child.lower in WORDS["factive_adjectives"] and not clause.mood:
            for complement in child.all("ccomp"):
                yield from _independent(complement, stance)


def _is_second_activity(verb: Word, main: Clause) -> bool:
    """Whether it is like the hiking of "we spent the day hiking in the Alps"."""
    is_bare = verb.tag == "VBG" and not verb.first(*SUBJECTS, "aux") and not verb.has("when", "without")
    is_adjunct = verb.dep == "advcl" or (verb.dep == "xcomp" and main.verb.first("dobj") is not None)
    return is_bare and is_adjunct and main.is_about_speaker and "not" not in main.mood


def _coordinate(verb: Word, first: Clause, stance: Mood) -> Iterator[Clause]:
    has_own_frame = (verb.tag in ("VBD", "VBZ") and not first.mood) or verb.first("aux") is not None
    is_parallel = {verb.tag, first.verb.tag} in ({verb.tag}, {"VB", "VBP"}, {"VBD", "VBN"})
    if verb.first(*SUBJECTS):
        yield from _independent(verb, stance)
    elif has_own_frame and not verb.is_infinitive:
        yield from _expanded(replace(framed(verb, first.subject, stance), outer=first), stance)
    elif is_parallel:
        # "I don't drink or smoke" denies both, and "I don't drink but smoke" only one.
        mood = tuple(word for word in first.mood if word != "not" or not first.verb.has("but"))
        mood += ("not",) if is_negated(verb) and "not" not in mood else ()
        yield from _expanded(replace(first, verb=verb, mood=mood, outer=first), stance)
    elif verb.tag in ("VBD", "VBN") or (verb.tag in ("VBG", "VBP") and not first.mood):
        yield from _expanded(framed(verb, first.subject, stance), stance)


def _adverbial(verb: Word, stance: Mood) -> Iterator[Clause]:
    """A cause is a fact, and so is a time in the past. "When I move to Rome" is not."""
    if verb.has("like", "whenever", "whether", "that", "how", "why", "what"):
        return
    is_time = verb.has("when", "after", "before", "until", "till", "once", "where", "soon")
    for clause in _independent(verb, stance):
        is_purpose = verb.has("so") and {"can", "could"} & set(clause.mood)
        # The tagger cannot tell the tense of "hurt" or "quit".
        is_under_past = verb.head is not None and verb.head.tag == "VBD"
        if verb.lower in VERBS["unchanging"] and is_under_past and not verb.first("aux"):
            clause = replace(clause, tense="past")
        if not is_purpose and (clause.tense == "past" or not is_time):
            yield clause


def _complement(verb: Word, main: Clause, stance: Mood) -> Iterator[Clause]:
    """The clause after "know", "say", "think" or "hope", or one that only a comma sets apart."""
    governor, kind = main.verb, main.verb.phrasal
    is_paused = any(governor.start < mark.start < verb.start for mark in governor.all("punct"))
    is_spliced = is_paused or verb.dep == "parataxis" or verb.start < governor.start
    is_glad = any(word.lower in WORDS["factive_adjectives"] for word in governor.all("acomp"))
    if main.mood and not is_spliced:
        if kind == "believe" and main.mood == ("can", "not"):
            yield from _independent(verb, stance)
    elif kind in VERBS["reporting"]:
        yield from _independent(verb, stance or ("reportedly",))
    elif kind in VERBS["believing"]:
        if main.is_about_speaker and main.tense == "present" and not verb.has("like"):
            yield from _independent(verb, stance or ("probably",))
    elif kind in VERBS["wishing"]:
        yield from _wishes(verb, main)
    elif is_spliced or is_glad or kind in VERBS["factive"]:
        yield from _independent(verb, stance)


def _wishes(verb: Word, main: Clause) -> Iterator[Clause]:
    """What the speaker hopes to do. A wish for anyone else is a courtesy."""
    for wish in _independent(verb, ()):
        if main.is_about_speaker and wish.is_about_speaker:
            mood = tuple(word for word in wish.mood if word not in VERBS["modals"])
            yield replace(wish, mood=(f"{main.verb.lemma} to", *mood), tense="present")


def _relative(verb: Word) -> Iterator[Clause]:
    """The facts in "Lena, who lives in Oslo" and "the book that I read"."""
    noun, subject = verb.head, verb.first(*SUBJECTS)
    if noun is None or subject is None or verb.is_unreal:
        return
    if subject.tag in ("WP", "WDT") or subject.lower == "that":
        if noun.is_name or (noun.has("my", "our") and subject.lower == "who"):
            yield from _expanded(framed(verb, noun, ()), ())
    elif subject.is_speaker:
        yield from _expanded(framed(verb, subject, ()), ())
