"""The two kinds of fit behind the weights. Each set counts by the root of its size."""

from collections import Counter

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit


def balance(sets):
    sizes = Counter(sets)
    return np.array([(200 / sizes[name]) ** 0.5 for name in sets])


def table(rows, names):
    return np.array([[row.get(name, 0.0) for name in names] for row in rows], dtype=float)


def softmax(groups, names, ridge, floors):
    """Each group is a set's name, a table of signals, and how good each of its rows is."""
    groups = [group for group in groups if group[2].any()]
    counts = balance([name for name, _, _ in groups])
    rows = np.concatenate([signals for _, signals, _ in groups])
    gold = np.concatenate(
        [good / good.sum() * count for (_, _, good), count in zip(groups, counts, strict=True)]
    )
    sizes = [len(good) for _, _, good in groups]
    starts = np.cumsum([0, *sizes[:-1]])

    def loss(guess):
        scores = rows @ guess
        scores -= np.repeat(np.maximum.reduceat(scores, starts), sizes)
        odds = np.exp(scores)
        totals = np.add.reduceat(odds, starts)
        expected = odds * np.repeat(counts / totals, sizes)
        return counts @ np.log(totals) - gold @ scores, (expected - gold) @ rows

    return _least(loss, rows, names, ridge, floors)


def logistic(sets, rows, names, labels, ridge):
    counts, names, labels = balance(sets), [*names, "bias"], np.array(labels)
    rows = np.column_stack([rows, np.ones(len(rows))])

    def loss(guess):
        scores = rows @ guess
        return counts @ (np.logaddexp(0, scores) - labels * scores), (
            counts * (expit(scores) - labels)
        ) @ rows

    return _least(loss, rows, names, ridge * (np.array(names) != "bias"), {})


def _least(loss, rows, names, ridge, floors):
    spread = np.maximum(rows.std(axis=0), 0.05)  # In these units it converges far sooner.

    def penalised(scaled):
        guess = scaled / spread
        value, slope = loss(guess)
        return value + (ridge * guess) @ guess, (slope + 2 * ridge * guess) / spread

    bounds = [
        (floors[name] * unit if name in floors else None, None)
        for name, unit in zip(names, spread, strict=True)
    ]
    best = minimize(penalised, np.zeros(len(names)), jac=True, bounds=bounds, tol=1e-7).x / spread
    return dict(zip(names, best.round(2).tolist(), strict=True))
