"""Compares one assertion with a question: whom it is about, and whether it adds what is asked for."""

from collections.abc import Set

from kgstore.graph.edges import Edge
from kgstore.language.terms import STOP_WORDS, stem, stems, tokens, words
from kgstore.recall.question import Question
from kgstore.wordlists import rows

_CLASSES = {name: frozenset(members) for name, *members in rows("language/relation_words")}
PLACES, PARTICLES, LIKING = _CLASSES["place"], _CLASSES["particle"], _CLASSES["liking"]
_PREPOSITIONS = PLACES | PARTICLES
_BE, _HAVE = frozenset({"am", "is", "are", "was", "were"}), frozenset({"have", "has", "had"})


def paraphrases(question: Question) -> dict[str, str]:
    """Maps relations such as "love" to the question's keyword that they imply, such as "like".

    This does not hold the other way round, nor for a negated question, nor for "What is Ana like?".
    """
    asked = [term for term in stems("like enjoy") if term in question.keywords]
    if not asked or question.negated or _BE.intersection(question.asked_words):
        return {}
    return {relation: asked[0] for relation in sorted(LIKING) if stem(relation) not in question.keywords}


def relation_stems(question: Question, edge: Edge) -> list[str]:
    """The stems of the edge's relation, or the question's keyword if the relation is a paraphrase of it."""
    term = paraphrases(question).get(edge.relation) if edge.relation in LIKING else None
    return [term] if term else stems(edge.relation)


def has_whole(edge: Edge, wanted: Set[str]) -> bool:
    """Whether the edge has each of these tokens, and not only its parts: 2.1.10 is not 2.10.1, nor is 2.1."""
    return not wanted or wanted <= set(tokens(f"{edge.subject} {edge.relation} {edge.value}"))


def wanted_end(question: Question, edge: Edge) -> str | None:
    """What the edge tells that the question does not."""
    value_given = _is_given(question, edge.value)
    if not _is_given(question, edge.subject) and (value_given or question.kind == "who"):
        return f"{edge.subject} ({edge.relation})" if is_hedged(question, edge) else edge.subject
    if value_given:
        return None
    return f"{edge.relation} {edge.value}" if is_hedged(question, edge) else edge.value


def suits(question: Question, edge: Edge) -> bool:
    """Whether the edge adds the kind of thing that is asked for."""
    wanted, last = wanted_end(question, edge), edge.relation.split()[-1]
    if not wanted:
        return False
    if wanted == edge.subject == edge.supports[0].speaker and question.asked_words[:1] == ("what",):
        return bool(question.sought)  # "What shipped in 2.0?" does not ask who shipped it.
    if question.kind == "where":
        named_object = last not in _PREPOSITIONS and wanted[0].isupper()
        return last in PLACES or last in question.asked_words or named_object
    return question.kind not in ("how many", "how long") or is_quantity(wanted)


def is_of_another(question: Question, edge: Edge) -> bool:
    """Whether the edge has a different subject from the question: Ana's sister, when Ana is asked about."""
    if _is_reversed(question, edge):
        return True
    if _is_given(question, edge.subject):
        return bool(question.people) and not _involves_people_named(question, edge)
    asks_for_subject = question.kind in ("who", "what") and not question.known.isdisjoint(stems(edge.value))
    names_an_end = any(_is_named(question, end) for end in (edge.subject, edge.value))
    if question.people:
        return not (asks_for_subject and names_an_end)
    # "the service" may stand for "billing service", but not where the question has a name of its own for it.
    return not asks_for_subject and words(edge.subject)[-1:] not in ([word] for word in question.asked_words)


def _is_reversed(question: Question, edge: Edge) -> bool:
    """Whether an end is on the wrong side of the verb: Ana manages Ben, and "Who manages Ana?" is asked."""
    asked, verbs = [stem(word) for word in question.asked_words], relation_stems(question, edge)
    if not verbs or verbs[0] not in asked or edge.relation.startswith("be "):
        return False
    verb = asked.index(verbs[0])
    before, after = set(question.asked_words[:verb]), set(question.asked_words[verb + 1 :])
    # In a passive, and around a noun such as "sister", order tells nothing.
    if after & {"by", "of"} or before & _BE:
        return False
    subject, value = set(words(edge.subject)), set(words(edge.value))
    is_name = edge.value[0].isupper() and question.sought.isdisjoint(stems(edge.value))
    return (subject <= after and not subject & before) or (is_name and value <= before and not value & after)


def has_other_verb(question: Question, edge: Edge) -> bool:
    """Whether the edge has the question's nouns and not its verb: visiting a doctor is not being one."""
    if verbs := relation_stems(question, edge):
        return verbs[0] not in question.known
    relation = edge.relation.removeprefix("not ")
    return not {"be": _BE, "have": _HAVE}.get(relation.split()[0], _BE | _HAVE).intersection(
        question.asked_words
    )


def has_everyone(question: Question, edge: Edge) -> bool:
    """Whether the edge has everybody whom the question names. Of namesakes, one is enough."""
    edge_words = set(words(str(edge)))
    return all(person.is_named_by(edge_words) for person in question.distinct_people)


def is_negated(edge: Edge) -> bool:
    return "not" in edge.relation.split()


def is_hedged(question: Question, edge: Edge) -> bool:
    """Whether the edge is a plan, a wish or a possibility, when the question asks for a fact."""
    hedges = [stem(word) for word in edge.relation.split()[:-1] if word in _CLASSES["hedge"]]
    return bool(hedges) and question.known.isdisjoint(hedges)


def is_quantity(text: str) -> bool:
    return any(word[0].isdigit() or word in _CLASSES["number"] for word in words(text))


def agreement(question: Question, edge: Edge) -> int:
    """How well the particles agree. It tells "give up" from "give", and "move from" from "move to"."""
    free = PLACES if question.kind == "where" else frozenset()
    return sum(
        1 if word in question.asked_words else -1
        for word in edge.relation.split()[1:]
        if word in _PREPOSITIONS - free
    )


def _is_given(question: Question, end: str) -> bool:
    return all(word in STOP_WORDS or stem(word) in question.known for word in words(end))


def _is_named(question: Question, end: str) -> bool:
    """Whether `end` is somebody that the question names, or something that they own."""
    return tuple(words(end.partition("'s ")[0])) in question.names


def _involves_people_named(question: Question, edge: Edge) -> bool:
    is_said_by_one = any(
        question.names_speaker(support.speaker, support.speaker_id) for support in edge.supports
    )
    return is_said_by_one or _is_named(question, edge.subject) or _is_named(question, edge.value)
