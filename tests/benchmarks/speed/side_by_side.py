"""The parts that compare kgstore with its release, mem0 and neo4j-graphrag, on the same turns."""

import json
import subprocess
from contextlib import ExitStack, closing
from functools import partial
from statistics import fmean

from tests.benchmarks.derived import reusing
from tests.benchmarks.speed import peer, text
from tests.benchmarks.speed.homes import Home
from tests.benchmarks.speed.sizes import search_after_add
from tests.benchmarks.speed.timing import seconds, show, show_times, warm_up

_BY_COMMAND = ("kgstore", "released")


def ingest(options):
    """Slack, into an empty store of each system. A time is that of a whole process."""
    _ingest(options, "slack", text.cut(options.data, "slack", options.length), options.systems)


def assistant(options):
    """Likewise the `assistant` set, for kgstore and its release."""
    systems = [name for name in options.systems if name in _BY_COMMAND]
    _ingest(options, "assistant", text.whole(options.data, "assistant"), systems)


def peers(options):
    """Warm searches of the stores that `ingest` left. The systems take turns, so drift hits all alike."""
    with ExitStack() as stack:
        searches = {}
        for name in options.systems:
            home = _started(options, "slack", name)
            child = stack.enter_context(home.start(*_script(home, name), stdin=subprocess.PIPE))
            searches[name] = partial(_search, child)
            warm_up(searches[name], 200)
        names, results = list(searches), {name: [] for name in searches}
        for number, question in enumerate(text.TIMED[: options.searches]):
            first = number % len(names)
            for name in names[first:] + names[:first]:
                results[name].append(searches[name](question))
    medians = {}
    for name, found in results.items():
        times, counts = zip(*found, strict=True)
        assert any(counts), f"{name} found nothing. Run the part `ingest` first."
        medians[name], _ = show_times(f"{name}, {fmean(counts):.1f} turns a question", times)
    _show_ratios("time", medians)


def add(options):
    """`add` and the search after it, in the store that `ingest` left, and `add` to a long conversation."""
    with closing(_started(options, "slack", "kgstore")) as home:
        search_after_add(home.store, options)
        store, said = home.store.in_space("adding"), text.said(options.data)
        longest = max(text.whole(options.data, "slack"), key=lambda each: len(each.turns))
        chats = [
            longest.model_copy(update={"id": f"{len(turns):,} turns", "turns": turns})
            for turns in (longest.turns[:10], longest.turns[: options.side_turns])
        ]
        with reusing(options.home) as store_all:
            store_all(store, *chats)
        places = {
            f"add to {what} of {chat.id}": partial(store.add, chat.id, thread=thread)
            for chat in chats
            for what, thread in {"the end": None, "a thread": chat.turns[0].id}.items()
        }
        times = {title: [] for title in places}
        for _ in range(options.adds + 1):
            turn = next(said)
            for title, call in places.items():
                times[title].append(seconds(call, **turn))
        for title, each in times.items():
            show_times(title, each[1:])


def _ingest(options, set_name, conversations, systems):
    file = options.home / set_name / "turns.jsonl"
    given, rates = text.write(file, conversations, options.side_turns), {}
    for name in systems:
        home = _started(options, set_name, name, empty=True)
        if name in _BY_COMMAND:
            cost = home.command("ingest", file, "--json")
            turns = json.loads(cost.output)["turns"]
        else:
            cost, turns = home.run(*_script(home, name), file), given
        rates[name] = turns / cost.seconds
        show(f"{name}, {turns:,} turns", f"{rates[name]:.1f} turns/s, {cost}")
        if name == "kgstore":
            again = home.command("ingest", file)
            show(
                "kgstore, the same export again", f"{again}, {again.seconds / cost.seconds:.1%} of the first"
            )
        if set_name != "slack":
            home.stop()
    _show_ratios("rate", rates)


def _started(options, set_name, name, *, empty=False):
    python = {"kgstore": None, "released": options.released}.get(name, options.peers)
    home = Home(options.home / set_name / name, python)
    if empty:
        home.empty()
    if name in _BY_COMMAND:
        home.command("db", "start")
    elif name == "graphrag":
        server = home.server.start()
        home.environment |= {
            "NEO4J_URI": server.uri,
            "NEO4J_USERNAME": server.username,
            "NEO4J_PASSWORD": server.password,
        }
    return home


def _script(home, name):
    return peer.__file__, name, home.folder, *peer.model_files()


def _search(child, question):
    """The seconds that it took the child, and how many turns it found."""
    print(json.dumps(question), file=child.stdin, flush=True)
    took, found = child.stdout.readline().split()
    return float(took), int(found)


def _show_ratios(what, figures):
    for name, figure in figures.items():
        if "kgstore" in figures and name != "kgstore":
            show(f"kgstore's {what} over that of {name}", f"{figures['kgstore'] / figure:.2f}×")
