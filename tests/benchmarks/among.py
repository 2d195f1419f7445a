"""Each question set alone, and among many other real turns, with the weights that ship.

One space holds everything. Each space of a set has a reader, whose view equals a store of its own, and each
set has a second reader, of its other turns. Those are the other sets' conversations, repeated with changes.
"""

from collections import defaultdict
from itertools import count
from unittest import mock

from kgstore import Store
from kgstore.inference.models import Models
from tests.benchmarks.derived import reusing
from tests.benchmarks.remembered import remembered
from tests.benchmarks.repeats import Repeats
from tests.benchmarks.scores import Result, figures, in_words
from tests.benchmarks.scratch import scratch_settings
from tests.benchmarks.sets import SETS, load

_SETS = [name for name in SETS if name != "calls-asked"]
"""Each has turns of its own."""
_OF_THE_ASKER = ("personal", "assistant")
"""These are never other turns, since their speaker "me" would be taken for whoever asks."""


def compare(options):
    sets = {name: load(options.data, name) for name in options.only or _SETS}
    with (
        scratch_settings(options.home) as settings,
        Store.open(f"among {options.among}", settings=settings) as store,
    ):
        _fill(store, settings.home, options.data, sets, options.among)
        models = remembered(Models(settings.cache).answering(settings), settings.home / "models.sqlite")
        with mock.patch.object(Models, "answering", return_value=models):
            for method in (_search, _ask) if options.ask else (_search,):
                for name, spaces in sets.items():
                    for title, more in {"alone": [], f"among {options.among:,}": [_others(name)]}.items():
                        found = figures(
                            [each for its in spaces for each in method(store.view(its.name, *more), its)]
                        )
                        if method is _search:
                            found = {measure: value for measure, value in found.items() if "@" in measure}
                        print(f"{method.__name__[1:]:7}{name:10} {title:14}", in_words(found), flush=True)


def _others(name):
    return f"others of {name}"


def _conversations(space):
    """With ids that no other space has. Ranking reads an id as the title, so the old one becomes that."""
    return [
        each.model_copy(update={"id": f"{space.name}/{each.id}", "title": each.id})
        for each in space.conversations
    ]


def _fill(store, home, data, sets, others):
    sources = [
        (name, each)
        for name in _SETS
        if name not in _OF_THE_ASKER
        for space in sets.get(name) or load(data, name)
        for each in _conversations(space)
    ]
    held = {
        each.id: (each, {its.name})
        for spaces in sets.values()
        for its in spaces
        for each in _conversations(its)
    }
    repeats, lacking = Repeats(each for _, each in sources), dict.fromkeys(sets, others)
    for number, source, conversation in ((number, *each) for number in count() for each in sources):
        if max(lacking.values()) <= 0:
            break
        if takers := [
            name for name, turns in lacking.items() if turns > 0 and name.partition("-")[0] != source
        ]:
            copy = repeats.of(conversation, number)
            held.setdefault(copy.id, (copy, set()))[1].update(map(_others, takers))
            lacking |= {name: lacking[name] - len(copy.turns) for name in takers}
    stored = {each.id: (each.turns, set(each.readers)) for each in store.owner_view().conversations()}
    missing = defaultdict(list)
    for conversation, readers in held.values():
        turns, granted = stored.get(conversation.id, (0, set()))
        if turns < len(conversation.turns) or not granted >= readers:
            missing[frozenset(readers)].append(conversation)
    total = sum(len(each.turns) for group in missing.values() for each in group)
    print(f"Storing {total:,} turns, with what was derived of a repeated text reused", flush=True)
    with reusing(home) as ingest:
        for readers, conversations in missing.items():
            ingest(store, *conversations, readers=readers)


def _own(space, evidence):
    """Turn ids are unique only within a set's space, so any other turn counts as None."""
    own = {f"{space.name}/{each.id}" for each in space.conversations}
    return [each.id if each.conversation in own else None for each in evidence]


def _search(view, space):
    for question in space.questions:
        if question.answerable and question.evidence:
            yield Result(question, _own(space, view.search(question.question, me="me")), None)


def _ask(view, space):
    for question in space.questions:
        answer = view.ask(question.question, me="me")
        yield Result(question, _own(space, answer.evidence), answer.answer, answer.when, answer.guess)
