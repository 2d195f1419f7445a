"""Recall, answers and declining on every question set, through the public API on Neo4j.

Each question is asked with weights that were fitted on the other four fifths of every set.
Usage: python -m tests.benchmarks.questions DATA [--method walk] [--among 100000]
"""

from contextlib import ExitStack
from statistics import fmean
from unittest import mock

from kgstore import Answer, Store
from kgstore.inference.models import Models
from kgstore.recall.weights import fitted
from tests.benchmarks import among, fit
from tests.benchmarks.derived import reusing
from tests.benchmarks.remembered import remembered
from tests.benchmarks.scores import Result, figures, in_words
from tests.benchmarks.scratch import arguments, scratch_settings
from tests.benchmarks.sets import FOLDS, SETS, load

ASSERTED = ("walk",)
MENTIONED = ("shares a name", "about a name")


def run(spaces, stores, method, weights):
    for space, store in zip(spaces, stores, strict=True):
        view, own = store.owner_view(), {conversation.id for conversation in space.conversations}
        for number, question in enumerate(space.questions):
            with fit.using(weights[space.fold_of(number)]):
                if question.is_search:
                    answer = Answer(answered=False, answer=None, evidence=view.search(question.question))
                else:
                    answer = view.ask(question.question, method=method)
            ids = [each.id if each.conversation in own else None for each in answer.evidence]
            yield space.set, Result(question, ids, answer.answer, answer.when, answer.guess), answer


def is_right(question, answer):
    return fit.is_right(question, answer.answer, answer.when, {each.id for each in answer.sources})


def report(title, rows):
    print(title)
    given = [
        (name, answer.confidence, is_right(result.question, answer))
        for name, result, answer in rows
        if answer.answered
    ]
    for name in dict.fromkeys(name for name, _, _ in rows):
        found = figures([result for of, result, _ in rows if of == name])
        if right := [was_right for of, _, was_right in given if of == name]:
            found["right"] = fmean(right)
        print(f"  {name:10}", in_words(found))
    for tenth in range(10):
        if band := [each[1:] for each in given if min(int(10 * each[1]), 9) == tenth]:
            said, right = map(fmean, zip(*band, strict=True))
            print(f"  confidence {said:.2f} on {len(band)} answers: {right:.2f} right", flush=True)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--method", choices=["fused", "walk", "pagerank"], action="append")
    parser.add_argument("--only", action="append", help="ask just this set, with the weights that ship")
    parser.add_argument(
        "--write-weights", action="store_true", help="also fit on everything, into weights.json"
    )
    parser.add_argument(
        "--among", type=int, help="instead, search each set alone and among so many other turns"
    )
    parser.add_argument("--ask", action="store_true", help="with --among, ask as well as search")
    options = parser.parse_args()
    if options.among:
        among.compare(options)
        return
    spaces = [space for name in options.only or SETS for space in load(options.data, name)]
    with scratch_settings(options.home) as settings, ExitStack() as stack:
        stores = [stack.enter_context(Store.open(space.name, settings=settings)) for space in spaces]
        with reusing(settings.home) as ingest:
            for space, store in zip(spaces, stores, strict=True):
                ingest(store, *space.conversations)
        models = remembered(Models(settings.cache).answering(settings), settings.home / "models.sqlite")
        stack.enter_context(mock.patch.object(Models, "answering", return_value=models))
        weights = [fitted()] * (FOLDS + 1)
        if not options.only:
            cases, weights = fit.fit(spaces, stores, models)
            print("Recall@5 of search: whole, without assertions, without mentions, without either")
            for name, recalls in fit.without(
                cases, weights, [ASSERTED, MENTIONED, ASSERTED + MENTIONED]
            ).items():
                print(f"  {name:10}", recalls.round(3), flush=True)
        if options.write_weights:
            fit.write(weights[fit.ALL])
        for method in options.method or ["fused"]:
            report(method, list(run(spaces, stores, method, weights)))


if __name__ == "__main__":
    main()
