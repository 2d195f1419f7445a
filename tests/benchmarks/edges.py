"""Prints random assertions of a set beside their sentences, and how many turns are linked to some names.

python -m tests.benchmarks.edges DATA slack --seed 1 [--names racket emacs]
"""

import argparse
import csv
import random
import zlib
from pathlib import Path

import regex

from kgstore.graph.keys import Keys
from kgstore.ingest.plan import Planner
from kgstore.language.extraction.extractor import Extractor
from kgstore.language.sentences import sentences
from kgstore.language.terms import fold, stems
from kgstore.settings import Settings
from tests.benchmarks import sets

TURNS, SAMPLE = 6_000, 100
LABELS = Path(__file__).parent / "data" / "edges.tsv"


def labelled_rows():
    with LABELS.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def name_of(turn):
    """Ids repeat across the spaces of a set, so a checksum of the text is added."""
    return f"{turn.id} {zlib.crc32(turn.text.encode()) % 2**16:04x}"


def is_held_out(turn):
    """A quarter of the turns, whose edges must never be labelled for fitting."""
    return zlib.crc32(turn.id.encode()) % 4 == 3


def with_context(data, name):
    return [
        (step.new.turn, step.context)
        for space in sets.load(data, name)
        for conversation in space.conversations
        for step in Planner(Keys(name), conversation.id, "").steps_to_create(conversation.turns)
    ]


def print_edges(turns, extractor, chance):
    turns = [each for each in turns if is_held_out(each[0])]
    turns = chance.sample(turns, min(TURNS, len(turns)))
    found = extractor.extract(turns)
    edges = [(turn, edge) for (turn, _), each in zip(turns, found, strict=True) for edge in each.assertions]
    for number, (turn, edge) in enumerate(chance.sample(edges, min(SAMPLE, len(edges))), 1):
        said = set(stems(f"{edge.subject} {edge.relation} {edge.value}"))
        sentence = max(sentences(turn.text), key=lambda each: len(said.intersection(stems(each))))
        print(f"{number}. {edge.subject} -{edge.relation}-> {edge.value}\n    {sentence}")
    mentions = sum(len(each.mentions) for each in found)
    print(f"{len(edges) / len(turns):.3f} assertions and {mentions / len(turns):.1f} mentions a turn")


def print_links(turns, extractor, names):
    """A turn names one if it has it as a word, even in code, a link or a longer name."""
    pattern = regex.compile(r"\b\L<names>\b", regex.IGNORECASE, names=names)
    turns = [each for each in turns if pattern.search(each[0].text)]
    linked = [
        name in {fold(mention.wording) for mention in found.mentions}
        for (turn, _), found in zip(turns, extractor.extract(turns), strict=True)
        for name in set(map(fold, pattern.findall(turn.text)))
    ]
    print(f"{sum(linked):,} of {len(linked):,} are linked: {sum(linked) / len(linked):.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("set", choices=sets.SETS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--names", nargs="+")
    options = parser.parse_args()
    turns, extractor = with_context(options.data, options.set), Extractor(Settings().cache)
    if options.names:
        print_links(turns, extractor, options.names)
    else:
        print_edges(turns, extractor, random.Random(options.seed))


if __name__ == "__main__":
    main()
