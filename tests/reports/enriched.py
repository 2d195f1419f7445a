"""Conversations, and the items that a stub of the language model finds in them."""

from datetime import timedelta

from kgstore import Settings, Store
from tests.chats import START, chat
from tests.llm.stub import Stub, data_of, reply

WEEK = timedelta(days=7)
PLANNING = chat(
    "planning",
    "Ana: Should the ledger go on Postgres or on MySQL?",
    "Ben: Postgres it is, then, for that one.",
    "Ana: We decided to grab lunch at the harbour.",
    "Ana: Priya, the runbook is yours, by Friday please.",
    "Ben: And the Aragon client goes in release 9, with RFC-12.",
    title="Planning",
)
REVIEW = chat(
    "review",
    "Priya: The ledger is too slow on Postgres, about 40 writes a second.",
    "Ana: Fine, scrap that, the ledger moves to SQLite.",
    "Ben: Leave the benchmark to me.",
    "Priya: The budget for the ledger is still open.",
    start=START + WEEK,
)
ITEMS = {
    "Postgres it is, then": ("decision", "The ledger will run on Postgres.", "ledger", "run on", "Postgres"),
    "the runbook is yours": (
        "action",
        "Priya will write the runbook.",
        "Priya",
        "write",
        "runbook",
        "2024-01-12",
    ),
    "goes in release 9": (
        "decision",
        "Erigon ships in release 9 with RFC-12.",
        "RFC-12",
        "be in",
        "release 9",
    ),
    "too slow on Postgres": (
        "fact",
        "The ledger manages 40 writes a second.",
        "ledger",
        "manage",
        "40 writes",
    ),
    "the ledger moves to SQLite": ("decision", "The ledger moves to SQLite.", "ledger", "move to", "SQLite"),
    "Leave the benchmark to me": ("action", "Ben will run the benchmark.", "Ben", "run", "benchmark"),
}
"""By quotation."""
_FIELDS = ("kind", "statement", "subject", "relation", "value", "date")


def _extracted(body):
    items = [
        {"line": int(number), "quote": quote, **dict(zip(_FIELDS, fields, strict=False))}
        for line in data_of(body)["lines"]
        for quote, fields in ITEMS.items()
        if quote in line and (number := line.split()[0]).isdigit()
    ]
    return reply({"items": items})


def with_model(store, driver, stub):
    return Store.open(store.space, driver=driver, settings=Settings(llm_url=stub.url))


def enrich(store, driver, **filters):
    with Stub() as stub:
        stub.respond = _extracted
        assert with_model(store, driver, stub).enrich(**filters).dropped == 0
        stub.shutdown()
