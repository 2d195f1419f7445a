"""How near `overview` comes to people's summaries of meetings, through the public API on Neo4j.

Usage: python -m tests.benchmarks.summaries DATA
"""

import gzip
import json
from statistics import fmean, stdev
from typing import NamedTuple

from kgstore import Conversation, Store, Turn
from tests.benchmarks.scores import token_f1
from tests.benchmarks.scratch import arguments, scratch_settings

MOST_SOURCES, LEAST_SOURCES, WORDS = 15, 8, 200


class Meeting(NamedTuple):
    conversation: Conversation
    question: str
    summary: str
    evidence: list[str]


def load(data):
    meetings = []
    for raw in json.loads(gzip.decompress((data / "sets" / "summaries.json.gz").read_bytes())):
        rows = [{k: v for k, v in row.items() if k != "conversation"} for row in raw["turns"]]
        turns = [Turn(**row) for row in rows if row["text"].strip()]
        meetings.append(Meeting(Conversation(id=raw["space"], turns=turns), **raw["questions"][0]))
    return meetings


def cited(meeting, turns):
    """The share of the cited turns that the meeting's summary rests on."""
    ids = list(dict.fromkeys(turn.id for turn in turns))[:MOST_SOURCES]
    return len(set(ids) & set(meeting.evidence)) / max(len(ids), LEAST_SOURCES)


def words(meeting, answer):
    """The token F1 between the start of the answer and the meeting's summary."""
    return token_f1(" ".join(answer.split()[:WORDS]), meeting.summary)


def longest_turns(meeting, count):
    return sorted(meeting.conversation.turns, key=lambda turn: -len(turn.text))[:count]


def overview_of(meeting, settings):
    with Store.open(f"summaries {meeting.conversation.id}", settings=settings) as store:
        store.ingest(meeting.conversation)
        return store.owner_view().overview(meeting.question)


def print_mean(title, values):
    print(f"{title} {fmean(values):.3f} ± {stdev(values) / len(values) ** 0.5:.3f}")


def main():
    options = arguments(__doc__).parse_args()
    meetings = load(options.data)
    with scratch_settings(options.home) as settings:
        results = [(meeting, overview_of(meeting, settings)) for meeting in meetings]
    print_mean("cited", [cited(meeting, overview.sources) for meeting, overview in results])
    print_mean("words", [words(meeting, overview.answer or "") for meeting, overview in results])
    print_mean("sources", [len(overview.sources) for _, overview in results])
    for count in (LEAST_SOURCES, MOST_SOURCES):
        shares = [cited(meeting, longest_turns(meeting, count)) for meeting in meetings]
        print_mean(f"cited by the {count} longest turns", shares)


if __name__ == "__main__":
    main()
