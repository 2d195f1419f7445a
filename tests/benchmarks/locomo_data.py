"""LoCoMo (Maharana et al., ACL 2024) as conversations and questions."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from kgstore.model import Conversation, Turn

MULTI_HOP, TEMPORAL, OPEN_DOMAIN, SINGLE_HOP, ADVERSARIAL = range(1, 6)


@dataclass(frozen=True)
class Question:
    text: str
    category: int
    evidence: frozenset[str]
    gold: str


@dataclass(frozen=True)
class Sample:
    conversation: Conversation
    questions: list[Question]


def load(data: Path) -> list[Sample]:
    samples = []
    for raw in json.loads((data / "locomo" / "dev.json").read_text(encoding="utf-8")):
        turns = list(_turns(raw["conversation"]))
        ids = {turn.id for turn in turns}
        questions = [
            Question(qa["question"], qa["category"], frozenset(evidence), str(qa.get("answer", "")))
            for qa in raw["qa"]
            if (evidence := ids.intersection(re.findall(r"D\d+:\d+", " ".join(qa["evidence"]))))
        ]
        samples.append(Sample(Conversation(id=raw["sample_id"], turns=turns), questions))
    return samples


def _turns(conversation):
    sessions = [key for key in conversation if re.fullmatch(r"session_\d+", key)]
    for session in sorted(sessions, key=lambda key: int(key.split("_")[1])):
        at = datetime.strptime(conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(
            tzinfo=UTC
        )
        for turn in conversation[session]:
            photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            yield Turn(id=turn["dia_id"], speaker=turn["speaker"], at=at, text=turn["text"] + photo)
