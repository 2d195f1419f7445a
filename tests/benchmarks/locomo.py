"""Recall, answers and declining on LoCoMo, through the public API on Neo4j.

Each conversation is asked with weights fitted on the other four.
Usage: python -m tests.benchmarks.locomo DATA [--method walk]
"""

import tempfile
from pathlib import Path
from unittest import mock

from kgstore import Store
from tests.benchmarks import filler, fit
from tests.benchmarks.locomo_data import load
from tests.benchmarks.locomo_scores import figures
from tests.benchmarks.scratch import arguments, scratch_settings


def run(samples, stores, method, cases):
    results = []
    for fold, (sample, store) in enumerate(zip(samples, stores, strict=True)):
        weights = fit.weights([case for case in cases if case.fold != fold]) if cases else None
        view = store.owner_view()
        with mock.patch("kgstore.recall.ask.fitted", return_value=weights):
            for question in sample.questions:
                answer = view.ask(question.text, method=method, k=10)
                own = [
                    each.id if each.conversation == sample.conversation.id else None
                    for each in answer.evidence
                ]
                results.append((question, own, answer.answer, answer.when))
    return results


def crowded(settings, data, samples, count):
    """A store with all the conversations, and `count` other turns."""
    store = Store.open(filler.space(count), settings=settings)
    with tempfile.TemporaryDirectory() as folder:
        filler.write(Path(folder), filler.turns(data, count))
        store.ingest(folder, *(sample.conversation for sample in samples))
    return store


def report(title, results):
    print(title)
    for name, figure in figures(results).items():
        print(f"  {name:32}{figure:.3f}", flush=True)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--method", choices=["fused", "walk", "pagerank"], action="append")
    parser.add_argument("--write-weights", action="store_true", help="fit on all five, into weights.json")
    parser.add_argument("--ablate", action="store_true", help="also tell what each signal adds")
    parser.add_argument("--among", type=int, help="also ask in one space, with so many other turns")
    options = parser.parse_args()
    samples = load(options.data)
    methods = options.method or ["fused"]
    with scratch_settings(options.home) as settings:
        stores = [Store.open(sample.conversation.id, settings=settings) for sample in samples]
        for sample, store in zip(samples, stores, strict=True):
            store.ingest(sample.conversation)
        cases = [] if methods == ["walk"] else fit.measured(samples, stores, with_pagerank=options.ablate)
        if options.write_weights:
            fit.write(fit.weights(cases))
        for method in methods:
            report(method, run(samples, stores, method, cases))
        if options.among:
            with crowded(settings, options.data, samples, options.among) as store:
                for method in methods:
                    results = run(samples, [store] * len(samples), method, cases)
                    report(f"{method}, among {options.among:,} other turns", results)
        if options.ablate:
            fit.ablate(cases)
        for store in stores:
            store.close()


if __name__ == "__main__":
    main()
