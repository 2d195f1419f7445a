"""Predicts from the index alone how passages will rank, so that few have to be read from the database.

The score is a weighted sum of signals, with the caller's weights.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from kgstore.index.masks import MaskedSegment, PassageQuery
from kgstore.index.segment import Array, Rows
from kgstore.index.surroundings import AddressMap, Surroundings, measure


def length_normalised(matched_weight: Array, lengths: Array, mean_length: float) -> Array:
    """A cheap stand-in for BM25, since the index does not know how often a passage repeats a term."""
    scores: Array = matched_weight / (3 + lengths / mean_length)
    return scores


def prerank_signals(
    passages: AddressMap, addresses: Array, query: PassageQuery, mean_length: float
) -> Iterator[tuple[MaskedSegment, Rows, dict[str, Array]]]:
    """For each segment: the rows of its passages at these addresses, and a column for each signal.

    A signal that does not apply, such as "date" for a question with no date, is left out.
    """
    if not (located := list(passages.find(addresses))):
        return
    addresses = np.concatenate([addresses[positions] for _, positions, _ in located])
    lengths = np.concatenate([masked.segment.passages.heads["length"][rows] for masked, _, rows in located])
    measured, matched_weight = measure(passages, addresses, query)
    around = dict(zip(Surroundings._fields, measured.T, strict=True))
    words = length_normalised(matched_weight, lengths, mean_length)
    columns = {
        "words": words / (words.max() or 1.0),
        "words around": around["terms"],
        "people around": around["people"],
        "length": np.log1p(lengths),
    }
    start = 0
    for masked, _, rows in located:
        signals = {name: column[start : start + len(rows)] for name, column in columns.items()}
        if masked.segment.embedder == query.embedder:
            distances = masked.segment.distances(query.embedding, rows)
            signals["meaning"] = 1 - distances / (4 * len(query.embedding))
        yield masked, rows, signals | dict(masked.boosts(rows, query))
        start += len(rows)


def prerank_scores(signals: Mapping[str, Array], weights: Mapping[str, float]) -> Array:
    """Rounds the sums, so that equal passages tie wherever they are stored."""
    scores: Array = np.sum([weights[name] * column for name, column in signals.items()], axis=0).round(9)
    return scores
