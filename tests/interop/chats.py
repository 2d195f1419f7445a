"""Conversations whose assertions are given, so that these tests do not depend on the extractor."""

from kgstore import Conversation, Turn


def said(speaker, relation, value, day=None, **fields):
    return Turn(
        speaker=speaker,
        text=f"I {relation} {value}.",
        at=day and f"{day}T10:00:00Z",
        assertions=[(speaker, relation, value)],
        **fields,
    )


TEAM = Conversation(
    id="team",
    title="#team",
    turns=[
        said("Ana", "camp at", "beach", "2024-03-01", id="1"),
        said("Ben", "own", "Billing", "2024-03-02", id="2"),
        said("Ana", "camp in", "mountains", "2024-04-01", id="3"),
        said("Ana", "camp at", "beach", "2024-05-01", id="4"),
    ],
)
SECRET = Conversation(
    id="a-secret",
    turns=[
        said("ANA", "camp at", "volcano", "2024-01-01", id="1"),
        said("Priya", "sell", "BILLING", "2024-01-02", id="2"),
    ],
)
