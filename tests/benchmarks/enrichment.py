"""What `enrich` costs and how well it lists decisions and action items, with the model at KGSTORE_LLM_URL.

Usage: python -m tests.benchmarks.enrichment DATA [--space NAME]... [--calls N | --slack N] [--dry-run]

It also writes 100 random edges to a file, for grading. With --home, a second run sends only what is unread.
"""

import json
import random
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from kgstore import Conversation, Settings, Store
from kgstore.errors import EnrichError
from kgstore.llm.budget import estimated_tokens
from tests.benchmarks import sets
from tests.benchmarks.scratch import arguments, scratch_settings

QUESTIONS, SOURCES = ["What was decided?", "What are the action items?"], 5
EDGES, TURNS_BEFORE = 100, 3


@dataclass(frozen=True)
class Labelled:
    conversation: Conversation
    items: list[frozenset[str]]
    """For each labelled decision or action item, the ids of the turns near it."""


def labelled_calls(space):
    for call in space.conversations:
        ids = {turn.id for turn in call.turns}
        yield Labelled(call, [item.near for item in space.questions if item.near & ids])


def calls(data, spaces, count, seed):
    """So many of the calls that have a labelled item, or else all calls."""
    found = []
    loaded = {space.name.removeprefix("calls "): space for space in sets.load(data, "calls")}
    if unknown := sorted(set(spaces) - loaded.keys()):
        raise SystemExit(f"There is no space {unknown[0]}. Choose from {', '.join(loaded)}.")
    for name in sorted(set(spaces or loaded)):
        found += labelled_calls(loaded[name])
    if count is None:
        return found
    found = [call for call in found if call.items]
    return random.Random(seed).sample(found, min(count, len(found)))


def slack(data, count, seed):
    """So many consecutive turns, from a random start."""
    (space,) = sets.load(data, "slack")
    turns = [(chat.id, turn) for chat in space.conversations for turn in chat.turns]
    start = random.Random(seed).randint(0, max(len(turns) - count, 0))
    return [
        Labelled(Conversation(id=key, turns=[turn for _, turn in pairs]), [])
        for key, pairs in groupby(turns[start : start + count], key=lambda pair: pair[0])
    ]


def print_cost(plan, sample):
    turns = [turn for each in sample for turn in each.conversation.turns]
    print(f"{len(sample)} conversations, {len(turns):,} turns")
    if plan.requests:
        ratio = plan.tokens / estimated_tokens(" ".join(turn.text for turn in turns))
        print(f"to send: {plan.requests} requests, one for {len(turns) / plan.requests:.1f} turns")
        print(f"to send: about {plan.tokens:,} tokens, {ratio:.2f} times the text's", flush=True)


def count_listed(view, sample):
    """Pools the first sources of both lists of each call, and counts over all calls."""
    counts = Counter()
    for call in sample:
        overviews = [view.overview(text, conversations=call.conversation.id) for text in QUESTIONS]
        ids = {source.id for overview in overviews for source in overview.sources[:SOURCES]}
        counts.update(listed=len(ids), right=len(ids & set().union(*call.items)))
        counts.update(labelled=len(call.items), found=sum(bool(near & ids) for near in call.items))
    return counts


def print_scores(counts):
    listed, right, labelled, found = (counts[name] for name in ("listed", "right", "labelled", "found"))
    print(f"precision {right / max(listed, 1):.3f} ({right} of {listed} turns)")
    print(f"recall    {found / labelled:.3f} ({found} of {labelled} items)")


def edges_to_grade(view, seed):
    """Any edges that the rules keep are among them, since a user sees those too."""
    edges = [{"subject": s, "value": v, **edge} for s, v, edge in view.to_networkx().edges(data=True)]
    edges.sort(key=lambda edge: json.dumps(edge, sort_keys=True))
    print(f"{len(edges)} edges, {sum(edge['by'] == 'model' for edge in edges)} of them the model's")
    fields = ["subject", "relation", "value", "by", "kind", "when", "statement", "quote", "conversation"]
    for edge in random.Random(seed).sample(edges, min(EDGES, len(edges))):
        turn_id = edge["turns"][-1]
        around = view.read(edge["conversation"], turn=turn_id, around=TURNS_BEFORE)
        lines = [f"{turn.speaker}: {turn.text}" for turn in around]
        at = [turn.id for turn in around].index(turn_id)
        yield {name: edge[name] for name in fields} | {"id": turn_id, "turn": lines[at], "before": lines[:at]}


def parsed_options():
    parser = arguments(__doc__)
    parser.add_argument("--space", action="append", default=[], metavar="NAME", help="a space of `calls`")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--calls", type=int, metavar="N", help="a sample of the calls that have labels")
    source.add_argument("--slack", type=int, metavar="N", help="consecutive turns of `slack`")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--in-flight", type=int, default=32, metavar="N", help="requests at once")
    parser.add_argument("--edges", type=Path, default=Path("edges.json"), help="the file for grading")
    parser.add_argument("--dry-run", action="store_true", help="print the cost, and send nothing")
    return parser.parse_args()


def main():
    options = parsed_options()
    if options.slack:
        sample = slack(options.data, options.slack, options.seed)
    else:
        sample = calls(options.data, options.space, options.calls, options.seed)
    space = f"enrichment {options.seed} {options.slack} {options.calls} {sorted(options.space)}"
    with scratch_settings(options.home) as settings:
        endpoint = {"llm_url": Settings().llm_url, "llm_concurrency": options.in_flight}
        with Store.open(space, settings=settings.model_copy(update=endpoint)) as store:
            store.ingest(*(each.conversation for each in sample))
            print_cost(store.enrich(dry_run=True), sample)
            if options.dry_run:
                return
            try:
                print(store.enrich())
            except EnrichError as error:
                print(error.summary, error, sep="\n")
        with Store.open(space, settings=settings) as store:  # With no endpoint, as lists need none.
            if any(each.items for each in sample):
                print_scores(count_listed(store.owner_view(), sample))
            edges = list(edges_to_grade(store.owner_view(), options.seed))
    options.edges.write_text(json.dumps(edges, indent=1, ensure_ascii=False), encoding="utf-8")


if __name__ == "__main__":
    main()
