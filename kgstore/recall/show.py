"""What a view knows of one name."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter
from statistics import multimode

from kgstore.errors import NotFoundError
from kgstore.graph.edges import Edge, owners
from kgstore.graph.keys import name_hash
from kgstore.graph.read.assertions import assertions_on
from kgstore.graph.read.mentions import Naming, Talk, talk_of
from kgstore.graph.tags import reaching
from kgstore.language.passages import Quotable
from kgstore.language.spellings import spellings
from kgstore.language.terms import fold, stems, words
from kgstore.model import Event, MentionKind, Period, Profile
from kgstore.recall.answer.relations import Grouped, cited
from kgstore.recall.corpus import Corpus
from kgstore.recall.timeline.claims import Past, is_history
from kgstore.recall.timeline.timeline import Timeline
from kgstore.search.supports import with_each

_RELATED, _TALKERS, _TELLING, _MAX_TERMS = 10, 10, 5, 10
_TOPIC = 0.3
"""What being mentioned with a common noun counts for, beside a proper name."""
_BEST_LENGTH = 25
"""Terms. A much shorter turn tells little, and a much longer one is about other things too."""


def show(corpus: Corpus, timeline: Timeline, name: str, limit: int) -> Profile:
    reads, everyone = corpus.reads, corpus.people
    people = everyone.called(words(name))
    typed = name.strip().removeprefix("@")
    names = {name, *(other for person in people for other in person.names)} if people else {*spellings(typed)}
    found, talk = assertions_of(corpus, names, limit + 1, None if people else typed), talk_of(reads, names)
    if not (found or people or talk.turns):
        raise NotFoundError(f'Nothing is known of "{name}". `kgstore ask` searches the turns for words.')
    handles, past = set(map(name_hash, names)), timeline.past(found[:limit])
    # What is said of them comes before what is said of their things, and of others.
    ordered = sorted(
        found[:limit],
        key=lambda edge: (name_hash(edge.subject) not in handles, fold(edge.subject), edge.relation),
    )
    worded = {tuple(words(each)) for each in names}
    edges = [own for edge in ordered for own in everyone.attributed(edge, worded)]
    grouped, telling = (
        Grouped(((edge, float(len(edge.supports))) for edge in edges), past),
        _telling(talk, found),
    )
    turns = corpus.cited([*grouped.turns(), *telling]).turns
    ends = [end for edge in ordered for end in (edge.subject, edge.value)]
    times = [moment for each in talk.talkers for moment in (each.first_at, each.last_at) if moment]
    return Profile(
        name=" and ".join(person.name for person in people) or _spelling(talk, ends, handles) or name,
        kind="person" if people else _kind(talk),
        relations=grouped.relations(turns),
        timeline=tuple(
            sorted(_events(edges, turns, past), key=lambda event: (event.when.start, event.when.end))
        ),
        related=_related(corpus, talk, ends, names),
        complete=len(found) <= limit,
        mentions=sum(each.turns for each in talk.talkers),
        first_at=min(times, default=None),
        last_at=max(times, default=None),
        talkers=tuple(talk.talkers[:_TALKERS]),
        sources=tuple(turns[key].about(typed) for key in telling if key in turns),
    )


def assertions_of(corpus: Corpus, names: set[str], limit: int, inside: str | None = None) -> list[Edge]:
    handles = set(map(name_hash, names))
    among = with_each(corpus.index, map(reaching, handles))
    if terms := stems(inside or "")[:_MAX_TERMS]:
        among |= with_each(corpus.index, *([term] for term in terms))
    return assertions_on(corpus.reads, among, handles, limit, inside)


def _spelling(talk: Talk, ends: Sequence[str], handles: set[str]) -> str | None:
    asserted = [
        each for end in ends for each in (end, end.rpartition("'s ")[0]) if name_hash(each) in handles
    ]
    return next(iter(multimode([*asserted, *(each.wording for each in talk.turns if each.times)])), None)


def _kind(talk: Talk) -> MentionKind | None:
    """A name is a thing, code or a topic where nothing tells more, so a few turns that tell outvote it."""
    kinds = Counter(each.kind for each in talk.turns if each.times) or Counter(
        each.kind for each in talk.turns
    )
    votes = {
        kind: count * {"topic": _TOPIC, "code": _TOPIC, "thing": 1.0}.get(kind, 2.0)
        for kind, count in kinds.items()
    }
    return max(votes, key=votes.__getitem__, default=None)


def _related(corpus: Corpus, talk: Talk, ends: Sequence[str], names: set[str]) -> tuple[str, ...]:
    """What it is asserted of, or mentioned with. A word that is everywhere counts for little."""
    handles, own = set(map(name_hash, names)), {term for name in names for term in stems(name)}
    asserted = Counter(
        end for end in ends if end[0].isupper() and handles.isdisjoint(map(name_hash, owners(end)))
    )
    companions = (each for each in talk.companions if each.proper or each.turns > 1)
    counts = [(each.wording, each.proper + _TOPIC * (each.turns - each.proper)) for each in companions]
    counts += asserted.items()
    rarity = corpus.index.weights(term for wording, _ in counts for term in stems(wording))
    scores: defaultdict[tuple[str, ...], float] = defaultdict(float)
    wordings: dict[tuple[str, ...], str] = {}
    for wording, count in counts:
        if (key := tuple(stems(wording))) and not own.issuperset(key):
            scores[key] += count * max(map(rarity.__getitem__, key))
            wordings.setdefault(key, wording)
    return tuple(wordings[key] for key in sorted(scores, key=lambda key: (-scores[key], key))[:_RELATED])


def _telling(talk: Talk, edges: Sequence[Edge]) -> list[str]:
    """The keys of the turns that are most about it, one for each sitting while there are enough."""
    asserting = {support.turn for edge in edges for support in edge.supports}

    def worth(each: Naming) -> float:
        is_about = min(each.times, 3) + 2 * (each.turn in asserting) + 1 / (1 + each.number)
        return (
            is_about
            - abs(math.log((1 + each.length) / _BEST_LENGTH))
            - 1.5 * each.asks
            - (each.role != "person")
        )

    seen: Counter[str] = Counter()
    ranked = []
    for each in sorted(talk.turns, key=worth, reverse=True):
        ranked.append((seen[each.sitting], each.turn))
        seen[each.sitting] += 1
    return [key for _, key in sorted(ranked, key=itemgetter(0))[:_TELLING]]


def _events(edges: Sequence[Edge], turns: dict[str, Quotable], past: Past) -> Iterator[Event]:
    for edge in edges:
        history = is_history(edge, past)
        for support in edge.supports:
            said = Period(start=support.at.date(), end=support.at.date()) if support.at else None
            when = support.when or (said if history or support.tense != "present" else None)
            if when and support.turn in turns:
                yield Event(
                    when=when,
                    dated=support.when is not None,
                    subject=edge.subject,
                    relation=edge.relation,
                    value=edge.value,
                    history=history,
                    source=cited(support, turns),
                )
