"""Check Personalized PageRank against QASC: a correct one gives Recall@5 0.850 and both facts 0.709.

Usage: python tests/benchmarks/qasc.py DATA, where DATA holds qasc/dev.json.
"""

import argparse
import json
import re
from pathlib import Path
from statistics import mean

from kgstore.algorithms.pagerank import personalized_pagerank

QUESTIONS = 256
DISTRACTORS = 8
GOLD = 2


def terms(text):
    return set(re.findall(r"[^\W_]+", text.casefold()))


def gold_in_top_five(question, passages):
    """How many of the gold facts, which lead `passages`, rank in the top five. None if nothing seeds."""
    links = [(("passage", i), ("term", term)) for i, text in enumerate(passages) for term in terms(text)]
    seeds = {("term", term): 1.0 for term in terms(question) & terms(" ".join(passages))}
    if not seeds:
        return None
    edges = [edge for passage, term in links for edge in ((passage, term, 1.0), (term, passage, 1.0))]
    scores = personalized_pagerank(edges, seeds).scores
    ranked = sorted(range(len(passages)), key=lambda i: -scores.get(("passage", i), 0.0))
    return sum(i < GOLD for i in ranked[:5])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds qasc/dev.json")
    rows = json.loads((parser.parse_args().data / "qasc" / "dev.json").read_bytes())[:QUESTIONS]
    found = []
    for i, row in enumerate(rows):
        distractors = [rows[(i + step) % len(rows)]["facts"][0] for step in range(1, DISTRACTORS + 1)]
        if (count := gold_in_top_five(row["question"], row["facts"] + distractors)) is not None:
            found.append(count)
    print(f"questions   {len(found)}")
    print(f"Recall@5    {mean(found) / GOLD:.3f}")
    print(f"both facts  {mean(count == GOLD for count in found):.3f}")


if __name__ == "__main__":
    main()
