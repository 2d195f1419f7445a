"""The assertions that have all that a question asks about, and whether each still holds."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace

from kgstore.inference.embedder import Embedder
from kgstore.language.ranges import Range
from kgstore.language.terms import words
from kgstore.recall.corpus import Corpus
from kgstore.recall.matching import has_other_verb
from kgstore.recall.question import Question
from kgstore.recall.retrieve import selection
from kgstore.recall.retrieve.slot_values import slot_values
from kgstore.recall.retrieve.walk import Match, Scope, walk
from kgstore.recall.timeline.claims import Past, is_history
from kgstore.recall.timeline.slots import Slot
from kgstore.recall.timeline.timeline import Timeline
from kgstore.recall.understand import MAX_QUESTION, understand

_WIDENING = 8
_ACTING = frozenset({"do", "doing", "did", "does", "has", "have", "with"})
"""They ask more than "Who is Lena?" does."""


@dataclass(frozen=True)
class Facts:
    question: Question
    """The one that they answer: it is about Lena, where the asker said "Ana's sister"."""
    walked: Sequence[Sequence[Match]] = ()
    """All that the walk found, a relation at a time."""
    matches: Sequence[Match] = ()
    """Those that answer, current ones first."""
    past: Past = frozenset()
    held: Set[str] = frozenset()
    """The keys of the single-valued ones that held at some time in the question's range, if it has one."""
    roles: tuple[Match, ...] = ()
    """The assertions by which "Ana's sister" was taken for Lena."""
    weighed: int = 0
    cut_at: float | None = None
    """If the walk may have left some out, the most cover that one of those can have."""

    @property
    def wanted(self) -> list[Match]:
        """Those of `matches` whose values are asked for. The others are their history, or what came since."""
        return selection.of_the_time_asked(self.question, self.matches, self.past, self.held)

    @property
    def suffice(self) -> bool:
        """Whether they answer with no turn read: where a time is wanted, one of them must have it."""
        supports = [support for match in self.matches for support in match.edge.supports]
        return any(support.when or self.question.kind != "when" for support in supports)

    @property
    def are_settled(self) -> bool:
        """Whether they weigh what is current against what was, which no ranking of turns can."""
        return any(match.implies is not None or is_history(match.edge, self.past) for match in self.matches)

    @property
    def are_exact(self) -> bool:
        """Whether they are dated, or have the question's verb and all its words. Else models do better."""
        question = self.question
        if not self.suffice or question.kind == "when":
            return self.suffice
        if question.kind == "whether":
            return not question.wants_latest and not has_other_verb(question, self.matches[0].edge)
        if selection.is_open(question, self.matches[0]):
            return question.proper.issuperset(question.keywords) and (
                not question.keeps_to_period if question.period else _ACTING.isdisjoint(question.asked_words)
            )
        return all(selection.is_exact(question, match) for match in self.matches)

    def may_go_on(self, matches: Sequence[Match]) -> bool:
        """Whether there may be more like `matches` than the walk weighed."""
        return bool(self.cut_at) and any(
            match.implies is None and match.cover <= (self.cut_at or 0) for match in matches
        )


class FactFinder:
    def __init__(self, corpus: Corpus, slots: Sequence[Slot], embedder: Callable[[], Embedder]) -> None:
        self._corpus, self._slots, self._embedder = corpus, slots, embedder
        self._timeline = Timeline(corpus, slots, embedder)

    def facts(self, question: Question, least_cover: float, scope: Scope) -> Facts:
        """Walks from the question's names. An assertion above `least_cover` may lack a term of it."""
        corpus = self._corpus
        relations, weighed, cut_at = walk(corpus.reads, corpus.index, question, scope)
        walked = [each for each in (slot_values(question, self._slots, self._timeline), *relations) if each]
        speakers = {tuple(words(name)) for name in question.speakers}
        matches = [
            replace(match, edge=own)
            for relation in walked
            for match in relation
            for own in corpus.people.attributed(match.edge, speakers)
        ]
        if through := selection.through_role(question, matches):
            role, text = through
            of_them = understand(text[:MAX_QUESTION], corpus.people, None, corpus.today)
            onward = self.facts(of_them, least_cover, scope)
            if onward.suffice:
                return replace(onward, walked=[*onward.walked, *walked], roles=(*onward.roles, role))
        matches = selection.answering(
            question, matches, least_cover, lambda text: self._embedder().embed(text)
        )
        past = (
            self._timeline.past([match.edge for match in matches], selection.day_asked(question))
            if matches
            else set()
        )
        matches.sort(key=lambda match: is_history(match.edge, past))
        found = Facts(
            question, walked, matches, past, self._held(question, matches), weighed=weighed, cut_at=cut_at
        )
        if found.may_go_on(matches) and question.tense == "present" and is_history(matches[0].edge, past):
            # What has ended fills the shortlist, and may have crowded out what holds now.
            wider = _WIDENING * max(scope.shortlist, scope.lesser)
            return self.facts(question, least_cover, scope._replace(shortlist=wider, lesser=wider))
        return replace(found, walked=[matches, *walked]) if found.are_settled else found

    def _held(self, question: Question, matches: Sequence[Match]) -> set[str]:
        edges = [match.edge for match in matches if match.implies is not None]
        if not (edges and isinstance(question.period, Range)):
            return set()
        return self._timeline.held(edges, question.period.start, question.period.end)
