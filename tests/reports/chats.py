"""Conversations with planted topics, and ways to watch what a build does with them."""

import random
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from kgstore import Conversation, Turn
from kgstore.graph.keys import digest
from kgstore.graph.read.report_turns import ReportTurn
from kgstore.language.terms import terms
from kgstore.reports.briefs import extractive
from kgstore.reports.model import Summarizer

TOPICS = {
    "billing service": ["refund script", "invoice template", "payment webhook", "tax rates"],
    "offline maps": ["tile cache", "Android build", "trail overlay", "compass"],
    "vegetable garden": ["tomato seedlings", "compost heap", "drip hose", "greenhouse"],
    "hiring round": ["job advert", "interview panel", "salary bands", "referral bonus"],
    "jazz band": ["trumpet solo", "rehearsal room", "set list", "drum kit"],
}
SPEAKERS = ["Ana", "Ben", "Priya"]
START = datetime(2024, 3, 4, 9, tzinfo=UTC)


def turn(number, *things):
    speaker = SPEAKERS[number % len(SPEAKERS)]
    return Turn(
        id=number,
        speaker=speaker,
        at=START + timedelta(minutes=number),
        text=f"I checked the {' and the '.join(things)}.",
        assertions=[(speaker, "check", thing) for thing in things],
    )


def read(number, wordings, text=None, speaker="Ana Ruiz"):
    """A turn as a build reads it, with no database."""
    text = text or " ".join(wordings)
    mentions = [(wording, "topic" if wording.islower() else "thing") for wording in wordings]
    turn_terms = " ".join(terms(text))
    where = digest("c"), f"{number:09d}", digest(number)
    return ReportTurn(*where, "", f"{number}", speaker, None, "person", None, "s", turn_terms, mentions, text)


def team(length=40):
    """The five topics, taken in a random order from turn to turn."""
    rng = random.Random(1)
    leads = [lead for _ in range(length // len(TOPICS)) for lead in rng.sample(list(TOPICS), len(TOPICS))]
    turns = [turn(number, lead, rng.choice(TOPICS[lead])) for number, lead in enumerate(leads)]
    return Conversation(id="team", turns=turns)


def secret():
    """A conversation that shares things with `team`, and spells one of them otherwise."""
    pairs = [("Billing Service", "zebra merger"), ("zebra merger", "jazz band"), ("zebra merger", "layoffs")]
    return Conversation(id="board", turns=[turn(100 + n, *things) for n, things in enumerate(pairs * 4)])


def watched(version="1", before=lambda material: None):
    """The default summarizer, and the list of the chief members that it has been called for."""
    calls = []

    def summarize(material):
        before(material)
        calls.append(material.members[0])
        return extractive.summarize(material)

    return Summarizer(summarize, version), calls


@contextmanager
def as_if_large(sample=1_000, stretch=200, page=5_000, read=1_000):
    """A small view takes new turns as a large one does, and is sampled if it has over `sample`."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {
            "reports.communities.detection._SMALL_VIEW_TURNS": 0,
            "reports.communities.detection._MAX_GROWTH": 0.25,
            "reports.communities.detection._SAMPLE_TURNS": sample,
            "reports.communities.selection._RANDOM_BUDGET": read * 10,
            "reports.communities.selection._LATEST_BUDGET": 10,
            "graph.read.report_turns._STRETCH_TURNS": stretch,
            "graph.read.report_turns._PAGE_TURNS": page,
        }.items():
            patch.setattr(f"kgstore.{name}", value)
        yield


def nodes(driver, store, label):
    query = f"MATCH (node:{label} {{space: $space}}) RETURN properties(node) ORDER BY node.kg_id"
    return [record[0] for record in driver.execute_query(query, space=store.space).records]
