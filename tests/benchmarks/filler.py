"""Any number of turns of a team's chat: a few people say most of it, and its vocabulary has a long tail."""

import json
import random
import re
from datetime import UTC, datetime, timedelta

from tests.algorithms.co_mentions import mentions

TURNS_A_CONVERSATION = 500
SPEAKERS = ["Ana", "Ben", "Priya", "Tomas", "Zoe", "Omar", "Ingrid", "Kofi", "Lucia", "Wei", "Noor", "Pavel"]
VERBS = [
    "fixed",
    "bought",
    "reviewed",
    "shipped",
    "tested",
    "painted",
    "borrowed",
    "designed",
    "sold",
    "cleaned",
]
OPENINGS = ["", "", "Thanks! ", "Good point. ", "Quick update. ", "Did anyone see this? "]


def word(number):
    chance = random.Random(number)
    return "".join(chance.choice("bdfgklmnprtvz") + chance.choice("aiou") for _ in range(4))


def turns(data, count, *, one_conversation=False):
    """Lines of a turn file. Each tells of invented things, and many add a sentence of MuSiQue's."""
    passages = json.loads((data / "musique" / "train100.json").read_text(encoding="utf-8"))["passages"]
    real = [
        each
        for passage in passages
        for each in re.split(r"(?<=\.) ", passage["text"])
        if 30 < len(each) < 140
    ]
    chance, at = random.Random(0), datetime(2021, 1, 1, tzinfo=UTC)
    for number, things in enumerate(mentions(count, topics=max(count // 33, 1))):
        at += timedelta(seconds=chance.choice([20, 40, 60, 90] * 5 + [5_000]))
        yield {
            "conversation": f"channel-{0 if one_conversation else number // TURNS_A_CONVERSATION}",
            "id": str(number),
            "speaker": chance.choices(SPEAKERS, [1 / rank for rank in range(1, len(SPEAKERS) + 1)])[0],
            "at": at.isoformat(),
            "text": f"{chance.choice(OPENINGS)}I {chance.choice(VERBS)} the "
            + f"{' and the '.join(map(word, things[:3]))}."
            + f" {chance.choice(real)}" * (chance.random() < 0.4),
        }


def space(count, *, one_conversation=False):
    """Where benchmarks keep these turns, so that two with one `--home` ingest them once."""
    return f"filler-{count}{'-one' * one_conversation}"


def write(folder, lines):
    """Writes a turn file for each conversation."""
    files = {}
    for line in lines:
        files.setdefault(line["conversation"], []).append(json.dumps(line))
    for name, held in files.items():
        (folder / f"{name}.jsonl").write_text("\n".join(held), encoding="utf-8")
