"""Questions that take several turns to answer: totals, comparisons, first and last, lists and a status."""

from collections.abc import Sequence

from kgstore.language.terms import words
from kgstore.model import Evidence
from kgstore.recall.answer.reply import Reply
from kgstore.recall.question import Question
from kgstore.recall.rank.rankings import Ranking

NOTE = "No single turn answers that. Those that bear on it come first, in order of time."
_MARGIN = 4.0
"""A turn bears on the question if its score is within this of the best."""


def takes_several_turns(question: Question, reply: Reply, ranking: Ranking) -> bool:
    """Not if the graph has worked it out, or if the reply's own turn has the "total" or the "older"."""
    sources = [passage.turn for passage in ranking.candidates if passage.turn.key in reply.turns]
    if question.aggregating_words:
        return not any(question.aggregating_words <= set(words(turn.text)) for turn in sources)
    if question.order and ranking.graph_answers:
        # The graph lacks what the rules could not read, so no other turn on the subject may come before.
        rivals = [
            passage.turn.place
            for passage in ranking.candidates
            if question.is_subject_of(passage.turn.matched)
            and (passage.signals["speaker"] or not question.people)
        ]
        end = (min if question.order == "first" else max)(
            [*rivals, *(turn.place for turn in sources)], default=""
        )
        return len(set(reply.turns)) != 1 or any(turn.place != end for turn in sources)
    return not ranking.graph_answers and bool(question.order or question.wants_set or question.wants_status)


def in_order_of_time(question: Question, evidence: Sequence[Evidence]) -> tuple[Evidence, ...]:
    """Puts the turns that bear on the question first, and the latest of them first if that is asked for."""
    least = max((turn.score for turn in evidence), default=0.0) - _MARGIN
    times = {turn: turn.at.timestamp() for turn in evidence if turn.at and turn.score >= least}
    ordered = sorted(times, key=times.__getitem__, reverse=question.wants_latest or question.order == "last")
    return (*ordered, *(turn for turn in evidence if turn not in times))
