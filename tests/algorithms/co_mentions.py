"""Synthetic conversations, as the things that each turn mentions together."""

import random
from itertools import combinations

THINGS_A_TOPIC = 40


def mentions(turns, *, topics, seed=0):
    """Topics open one by one and recur. A turn names a few things of one, and sometimes one of another."""
    rng = random.Random(seed)

    def thing(topic):
        return topic * THINGS_A_TOPIC + int(THINGS_A_TOPIC * rng.random() ** 2)

    def turn(opened):
        topic = rng.randrange(opened)
        strays = {thing(rng.randrange(opened))} if rng.random() < 0.5 else set()
        return sorted({thing(topic) for _ in range(rng.randint(2, 5))} | strays)

    return [turn(min(topics, 1 + 2 * topics * i // turns)) for i in range(turns)]


def edges_of(turns):
    return [(a, b, 1.0) for turn in turns for a, b in combinations(turn, 2)]
