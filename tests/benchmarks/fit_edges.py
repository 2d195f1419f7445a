"""Fits the filter of rule-made edges to model-labelled ones, and prints cross-validated figures.

python -m tests.benchmarks.fit_edges DATA [--write]
"""

import argparse
import json
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from kgstore import Turn
from kgstore.language.extraction.assertions import usefulness
from kgstore.language.extraction.extractor import Extractor
from kgstore.settings import Settings
from tests.benchmarks.edges import LABELS, labelled_rows, name_of, with_context
from tests.benchmarks.regression import logistic
from tests.benchmarks.sets import FOLDS

PLAIN = LABELS.with_name("plain-turns.txt")
EVERYDAY = {"locomo", "personal", "plain"}
MIN_USES = 9
"""A feature of fewer edges gets no weight."""


class Example(NamedTuple):
    set: str
    fold: int
    features: dict[str, float]
    label: str


def labelled(data, extractor):
    """A labelled edge that the rules no longer propose is left out."""
    labels = defaultdict(lambda: defaultdict(dict))
    for row in labelled_rows():
        labels[row["set"]][row["turn"]][row["subject"], row["relation"], row["value"]] = row["label"]
    for name, by_turn in labels.items():
        turns = [each for each in with_context(data, name) if name_of(each[0]) in by_turn]
        for number, (turn, context) in enumerate(turns):
            for edge, features in extractor.candidates(turn, context):
                if label := by_turn[name_of(turn)].pop((edge.subject, edge.relation, edge.value), None):
                    yield Example(name, number % FOLDS, features, label)


def plain(extractor):
    for number, line in enumerate(PLAIN.read_text(encoding="utf-8").splitlines()):
        if line.startswith("["):
            label = line.strip("[]")
        elif line and not line.startswith("#"):
            turn = Turn(speaker="Ana", text=line, at=datetime(2024, 1, 1, tzinfo=UTC))
            for _, features in extractor.candidates(turn, []):
                yield Example("plain", number % FOLDS, features, label)


def fit(examples):
    """A wrong edge counts three times, because it costs more than an empty one."""
    examples = [each for each in examples for _ in range(3 if each.label == "wrong" else 1)]
    uses = Counter(name for each in examples for name in each.features)

    def model(labels, uses_feature, ridge):
        names = {name for name in uses if uses[name] >= MIN_USES and uses_feature(name)}
        rows = [{name: x for name, x in each.features.items() if name in names} for each in examples]
        weights = logistic(["all"] * len(rows), rows, labels, ridge)
        return {name: weight for name, weight in sorted(weights.items()) if weight}

    useful, everyday = (
        [each.label == "useful" for each in examples],
        [each.set in EVERYDAY for each in examples],
    )
    return {
        "useful": model(useful, lambda name: not name.startswith("context "), ridge=2),
        "everyday": model(everyday, lambda name: name.startswith(("turn ", "context ")), ridge=0.5),
    }


def cross_validate(examples):
    kept = defaultdict(Counter)
    for fold in range(FOLDS):
        with mock.patch.object(usefulness, "_WEIGHTS", fit([each for each in examples if each.fold != fold])):
            for each in examples:
                kept[each.set][each.label] += each.fold == fold and usefulness.is_useful(each.features)
    for name, counts in kept.items():
        useful = sum(each.set == name and each.label == "useful" for each in examples)
        shares = ", ".join(f"{counts[label] / counts.total():.0%} {label}" for label in ("useful", "wrong"))
        print(f"{name:10} keeps {counts.total()} edges, {shares}, and {counts['useful']} of {useful} useful")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--write", action="store_true", help="replace the weights that ship")
    options = parser.parse_args()
    extractor = Extractor(Settings().cache)
    examples = [*labelled(options.data, extractor), *plain(extractor)]
    cross_validate(examples)
    if options.write:
        usefulness.WEIGHTS_FILE.write_text(json.dumps(fit(examples), indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
