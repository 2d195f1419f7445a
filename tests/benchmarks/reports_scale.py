"""Ingests many turns, then times their partition, their reports and an overview in a process of their own."""

import multiprocessing
import random
import resource
import sys
import time
from contextlib import contextmanager
from itertools import cycle, islice

from kgstore import Conversation, Store
from tests.algorithms.co_mentions import mentions
from tests.benchmarks import locomo_data
from tests.benchmarks.scratch import arguments, scratch_settings

SPACE, TURNS_A_CONVERSATION = "reports-scale", 1_000


def conversations(data, count):
    """LoCoMo's turns over and over, each with a sentence on invented things, so that the vocabulary grows."""
    real = cycle([turn for sample in locomo_data.load(data) for turn in sample.conversation.turns])
    planted = iter(mentions(count, topics=max(count // 33, 1)))
    for start in range(0, count, TURNS_A_CONVERSATION):
        turns = [
            turn.model_copy(
                update={
                    "id": str(n),
                    "text": f"{turn.text} I bought the {' and the '.join(map(word, things))}.",
                }
            )
            for n, (things, turn) in enumerate(zip(islice(planted, TURNS_A_CONVERSATION), real, strict=False))
        ]
        yield Conversation(id=f"channel-{start}", turns=turns)


def word(number):
    rng = random.Random(number)
    return "".join(rng.choice("bdfgklmnprtvz") + rng.choice("aiou") for _ in range(4))


@contextmanager
def timed(what):
    start = time.perf_counter()
    yield
    print(f"{what:32} {time.perf_counter() - start:7.1f} s", flush=True)


def measure(settings):
    with Store.open(SPACE, settings=settings) as store:
        view = store.owner_view()
        with timed("read and partition (a dry run)"):
            view.build_reports(dry_run=True)
        with timed("first build"):
            print(view.build_reports())
        with timed("second build"):
            view.build_reports()
        with timed("overview"):
            view.overview("What has been said about camping?")
        store.add("channel-0", speaker="Ana", text=f"I sold the {word(1)} and the {word(2)}.")
        with timed("build after one more turn"):
            print(view.build_reports())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"peak memory {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--turns", type=int, default=100_000)
    options = parser.parse_args()
    with scratch_settings(options.home) as scratch:
        settings = scratch.model_copy(update={"llm_url": None})
        # Started before the ingest, because on Linux a child inherits its parent's peak memory.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            with Store.open(SPACE, settings=settings) as store:
                store.forget(everything=True)
                with timed(f"ingest of {options.turns:,} turns"):
                    store.ingest(*conversations(options.data, options.turns))
            pool.apply(measure, (settings,))
