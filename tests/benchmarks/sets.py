"""The question sets in one form. docs/benchmarks.md tells what each is, and who labelled it."""

import gzip
import json
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from kgstore import Conversation, Turn

SETS = [
    "locomo",
    "personal",
    "support",
    "group",
    "assistant",
    "meetings",
    "slack",
    "multihop",
    "calls",
    "calls-asked",
]
FOLDS = 5
LOCOMO_KINDS = dict(enumerate(["multi-hop", "temporal", "open-domain", "single-hop", "adversarial"], 1))
OUR_QUESTIONS = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Question:
    question: str
    kind: str | None = None
    evidence: frozenset[str] = frozenset()
    answers: tuple[str, ...] = ()
    answerable: bool = True
    near: frozenset[str] = frozenset()
    """In `calls`, whose timestamps are loose: the evidence, the turn before it and the two after it."""

    @property
    def is_search(self):
        """A line of a call's summary, which is searched for and not asked."""
        return bool(self.near)

    @classmethod
    def of(cls, row):
        return cls(
            row["question"],
            row.get("kind"),
            frozenset(row.get("evidence", ())),
            tuple(row.get("answers", ())),
            row.get("answerable", True),
            frozenset(row.get("near", ())),
        )


@dataclass(frozen=True)
class Space:
    set: str
    name: str
    conversations: list[Conversation]
    questions: list[Question]
    fold: int | None = None
    """None where it is the only space of its set, whose questions are then dealt to the folds in turn."""

    def fold_of(self, number):
        return number % FOLDS if self.fold is None else self.fold


def load(data: Path, name: str) -> list[Space]:
    spaces = _spaces(data, name)
    return spaces if len(spaces) == 1 else [replace(each, fold=at % FOLDS) for at, each in enumerate(spaces)]


def _spaces(data, name):
    if name == "locomo":
        return list(map(_locomo, json.loads((data / "locomo" / "dev.json").read_bytes())))
    source, ours = name.partition("-")[0], OUR_QUESTIONS / f"{name}.json"
    spaces = []
    for raw in json.loads(gzip.decompress((data / "sets" / f"{source}.json.gz").read_bytes())):
        turns = defaultdict(list)
        for row in raw["turns"]:
            if row["text"].strip():
                turns[row.pop("conversation")].append(Turn(**row))
        rows = json.loads(ours.read_bytes()) if ours.exists() else raw["questions"]
        rows = [
            row
            for row in rows
            if row.get("kind") != "highlight" and row.get("space", raw["space"]) == raw["space"]
        ]
        conversations = [Conversation(id=key, turns=each) for key, each in turns.items()]
        spaces.append(Space(name, f"{source} {raw['space']}", conversations, list(map(Question.of, rows))))
    return spaces


def _locomo(raw):
    turns = list(_locomo_turns(raw["conversation"]))
    ids = {turn.id for turn in turns}
    questions = []
    for row in raw["qa"]:
        if evidence := frozenset(ids.intersection(re.findall(r"D\d+:\d+", " ".join(row["evidence"])))):
            kind = LOCOMO_KINDS[row["category"]]
            answerable = kind != "adversarial"
            answers = (str(row["answer"]),) if answerable else ()
            questions.append(Question(row["question"], kind, evidence, answers, answerable))
    return Space("locomo", raw["sample_id"], [Conversation(id=raw["sample_id"], turns=turns)], questions)


def _locomo_turns(conversation):
    sessions = [key for key in conversation if re.fullmatch(r"session_\d+", key)]
    for session in sorted(sessions, key=lambda key: int(key.split("_")[1])):
        written = conversation[f"{session}_date_time"]
        at = datetime.strptime(written, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for turn in conversation[session]:
            photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            yield Turn(id=turn["dia_id"], speaker=turn["speaker"], at=at, text=turn["text"] + photo)
