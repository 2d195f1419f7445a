"""Check the partitions against DocRED: correct local moves give modularity 0.419 ± 0.01.

Usage: python tests/benchmarks/docred.py DATA, where DATA holds redocred/dev256.json.
"""

import argparse
import json
from itertools import combinations
from pathlib import Path
from statistics import mean

import networkx as nx

from kgstore.algorithms.partitions import METHODS, modularity


def entity_graph(document):
    """An edge for every pair of entities, weighing the sentences they share: none, for most."""
    sentences = [{mention["sent_id"] for mention in entity} for entity in document["vertexSet"]]
    return [(a, b, len(sentences[a] & sentences[b])) for a, b in combinations(range(len(sentences)), 2)]


def coverage(document, communities):
    """The share of the distinct related pairs that lie inside one community."""
    community_of = {member: i for i, members in enumerate(communities) for member in members}
    pairs = {(label["h"], label["t"]) for label in document["labels"]}
    return mean(community_of[head] == community_of[tail] for head, tail in pairs)


def networkx_modularity(edges, communities):
    graph = nx.Graph()
    graph.add_weighted_edges_from(edges)
    return nx.community.modularity(graph, communities)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds redocred/dev256.json")
    documents = json.loads((parser.parse_args().data / "redocred" / "dev256.json").read_bytes())
    graphs = [entity_graph(document) for document in documents]
    print("method    modularity  coverage  largest difference from networkx")
    for name, method in METHODS.items():
        partitions = [method(edges) for edges in graphs]
        ours = list(map(modularity, graphs, partitions))
        theirs = map(networkx_modularity, graphs, partitions)
        difference = max(abs(a - b) for a, b in zip(ours, theirs, strict=True))
        covered = mean(coverage(d, p) for d, p in zip(documents, partitions, strict=True) if d["labels"])
        print(f"{name:9} {mean(ours):<11.3f} {covered:<9.3f} {difference:.0e}")


if __name__ == "__main__":
    main()
