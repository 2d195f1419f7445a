"""Recall@5 of `ask --method pagerank` on MuSiQue (Trivedi et al.), with the triples of HippoRAG.

Usage: python -m tests.benchmarks.musique DATA, where DATA holds musique/train100.json.
"""

import json
import time
from statistics import mean, median, quantiles

from kgstore import Store
from kgstore.model import Conversation, Turn
from tests.benchmarks.scratch import arguments, scratch_settings

K = 5


def conversation_of(passage):
    triples = [triple for triple in passage["triples"] if is_well_formed(triple)]
    turn = Turn(
        id="1", speaker="Wikipedia", text=f"{passage['title']}\n{passage['text']}", assertions=triples
    )
    return Conversation(id=str(passage["id"]), turns=[turn])


def is_well_formed(triple):
    return len(triple) == 3 and all(isinstance(part, str) and part.strip() for part in triple)


def measure(view, question):
    """The share of the evidence that was found, and the milliseconds that it took."""
    start = time.perf_counter()
    answer = view.ask(question["question"], method="pagerank", k=K)
    took = 1000 * (time.perf_counter() - start)
    gold = set(map(str, question["evidence"]))
    return len(gold.intersection(turn.conversation for turn in answer.evidence)) / len(gold), took


def main():
    options = arguments(__doc__).parse_args()
    data = json.loads((options.data / "musique" / "train100.json").read_bytes())
    with scratch_settings(options.home) as settings, Store.open("musique", settings=settings) as store:
        store.ingest(*map(conversation_of, data["passages"]))
        view = store.owner_view()
        recalls, times = zip(*(measure(view, question) for question in data["questions"]), strict=True)
    print(f"questions     {len(recalls)}")
    print(f"Recall@{K}      {mean(recalls):.3f}")
    print(f"all evidence  {mean(recall == 1 for recall in recalls):.3f}")
    print(f"ms an ask     median {median(times):.0f}, p95 {quantiles(times, n=20)[-1]:.0f}")


if __name__ == "__main__":
    main()
