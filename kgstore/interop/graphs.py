"""Converts a view to a networkx graph or a scipy matrix."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kgstore.graph.read.view import ViewReads
from kgstore.interop.edge_rows import NodeNumbers, edges

if TYPE_CHECKING:
    from networkx import MultiDiGraph
    from scipy.sparse import csr_array


class Adjacency(NamedTuple):
    matrix: "csr_array[np.int64]"
    """The number of assertions from each row's subject to each column's value."""
    names: list[str]
    """The name of each row, which is also that of the same column."""


def to_networkx(reads: ViewReads, mentions: bool) -> "MultiDiGraph[str]":
    from networkx import MultiDiGraph

    graph: MultiDiGraph[str] = MultiDiGraph()
    nodes = NodeNumbers()
    for row in edges(reads, mentions):
        attributes = row._asdict()
        subject, value = (nodes.wordings[nodes.number(attributes.pop(end))] for end in ("subject", "value"))
        graph.add_edge(subject, value, **attributes)
    return graph


def to_scipy(reads: ViewReads, mentions: bool) -> Adjacency:
    from scipy.sparse import coo_array

    nodes = NodeNumbers()
    pairs = [(nodes.number(row.subject), nodes.number(row.value)) for row in edges(reads, mentions)]
    rows, columns = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    size = len(nodes.wordings)
    matrix = coo_array((np.ones(len(pairs), dtype=np.int64), (rows, columns)), shape=(size, size))
    return Adjacency(matrix.tocsr(), nodes.wordings)
