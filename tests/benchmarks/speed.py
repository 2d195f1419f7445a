"""Ingest, questions and reports at 1,000, 10,000 and 100,000 turns, beside neo4j-graphrag on the same server.

The peer is no dependency: `pip install neo4j-graphrag` first.
Usage: python -m tests.benchmarks.speed DATA [--one-conversation]
"""

import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median, quantiles

import neo4j
import numpy as np
import psutil

from kgstore import Store, Turn
from kgstore.ingest.derive import derive
from kgstore.language.embedding import DEFAULT_MODEL
from kgstore.language.models import Models
from kgstore.local import LocalServer
from tests.benchmarks import filler
from tests.benchmarks.scratch import arguments, scratch_settings

QUESTIONS = 60
PEER_AT = 10_000
REPORTS = {
    "read and partition": ["reports", "build", "--dry-run"],
    "reports build": ["reports", "build"],
    "the same again": ["reports", "build"],
    "overview": ["overview", "What has the team been working on?"],
}
FLOOR = f"""
import neo4j, scipy.sparse, onnxruntime
from kgstore.language.embedding import Embedder
from pathlib import Path; import sys
Embedder("{DEFAULT_MODEL}", Path(sys.argv[1])).embed("")
"""


def seconds(call, *given, **more):
    start = time.perf_counter()
    call(*given, **more)
    return time.perf_counter() - start


def rate_of_one_core(job):
    cache, lines = job
    turns = [(Turn(speaker=line["speaker"], text=line["text"]), ()) for line in lines]
    derive(Models(cache), DEFAULT_MODEL, turns[:20])
    return len(turns) / seconds(derive, Models(cache), DEFAULT_MODEL, turns)


def command_cost(environment, *words):
    """The seconds that the command takes, and the most memory that its processes hold together."""
    start, peak = time.perf_counter(), 0
    command = psutil.Popen(
        [sys.executable, "-m", "kgstore", *words], env=environment, stdout=subprocess.DEVNULL
    )
    while command.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [command, *command.children()]))
        time.sleep(0.1)
    assert command.returncode == 0
    return time.perf_counter() - start, peak


def questions(lines, seed):
    """Of three kinds: one fact, a set that grows with the store, and one that names nobody."""
    for number, line in enumerate(random.Random(seed).sample(lines, QUESTIONS)):
        verb, _, thing = line["text"].partition("I ")[2].replace(".", " ").split()[:3]
        yield [
            f"When has {line['speaker']} {verb} the {thing}?",
            f"What has {line['speaker']} {verb}?",
            f"Who {verb} the {thing}?",
        ][number % 3]


def latency(ask, lines):
    """The median and p95 of new questions, in ms, after as many others have warmed it."""
    for question in questions(lines, 0):
        ask(question)
    times = [1000 * seconds(ask, question) for question in questions(lines, 1)]
    return f"{median(times):7.1f} ms median, {quantiles(times, n=20)[-1]:7.1f} p95"


def peer(settings, space):
    """neo4j-graphrag's hybrid search over copies of the space's turns and vectors."""
    from neo4j_graphrag.retrievers import HybridRetriever

    endpoint = LocalServer(settings).start()
    driver = neo4j.GraphDatabase.driver(
        endpoint.uri, auth=("neo4j", endpoint.password), notifications_min_severity="OFF"
    )
    held = driver.execute_query(
        "MATCH (turn:Turn {space: $space}) RETURN turn.text, turn.vector", space=space
    ).records
    driver.execute_query("MATCH (passage:Passage) DELETE passage")
    rows = [
        {"text": text, "embedding": np.frombuffer(vector, np.int8).astype(float).tolist()}
        for text, vector in held
    ]
    for start in range(0, len(rows), 1_000):
        driver.execute_query(
            "UNWIND $rows AS row CREATE (each:Passage) SET each = row", rows=rows[start : start + 1_000]
        )
    driver.execute_query("CREATE FULLTEXT INDEX words IF NOT EXISTS FOR (each:Passage) ON EACH [each.text]")
    driver.execute_query(
        "CREATE VECTOR INDEX vectors IF NOT EXISTS FOR (each:Passage) ON each.embedding "
        "OPTIONS {indexConfig: {`vector.dimensions`: 384, `vector.similarity_function`: 'cosine'}}"
    )
    driver.execute_query("CALL db.awaitIndexes(600)")
    retriever = HybridRetriever(driver, "vectors", "words", return_properties=["text"])
    embed = Models(settings.cache).embedder(DEFAULT_MODEL).embed
    return lambda question: retriever.search(question.rstrip("?"), embed(question).tolist(), top_k=10)


def measure(settings, lines, space, environment):
    with tempfile.TemporaryDirectory() as folder:
        filler.write(Path(folder), lines)
        first, peak = command_cost(environment, "ingest", folder)
        again, _ = command_cost(environment, "ingest", folder)
    print(f"  ingest                {first:7.1f} s, {len(lines) / first:.0f} turns/s, {peak / 1e6:.0f} MB")
    print(f"  the same again        {again:7.1f} s")
    with Store.open(space, settings=settings) as store:
        narrow = [{**line, "conversation": "narrow"} for line in lines[:100]]
        with tempfile.TemporaryDirectory() as folder:
            filler.write(Path(folder), narrow)
            store.ingest(folder, readers="narrow")
        owner = store.owner_view()
        print("  ask, owner           ", latency(owner.ask, lines))
        print("  ask, narrow reader   ", latency(store.view("narrow").ask, narrow))
        print("  walk, owner          ", latency(lambda question: owner.ask(question, method="walk"), lines))
        if len(lines) == PEER_AT:
            print("  neo4j-graphrag       ", latency(peer(settings, space), lines))
        for conversation, size in (
            ("narrow", 100),
            ("channel-0", sum(line["conversation"] == "channel-0" for line in lines)),
        ):
            times = [
                seconds(store.add, conversation, speaker="Ana", text=line["text"]) for line in lines[:25]
            ]
            print(f"  add to {size:7,} turns  {1000 * median(times):7.1f} ms median")

    def process(*words):
        return seconds(
            subprocess.run, [sys.executable, *words], env=environment, stdout=subprocess.DEVNULL, check=True
        )

    asked = [process("-m", "kgstore", "ask", question) for question in list(questions(lines, 2))[:6]]
    floor = [process("-c", FLOOR, settings.cache) for _ in range(3)]
    print(
        f"  kgstore ask           {median(asked):7.2f} s; imports and the model alone, {median(floor):.2f} s",
        flush=True,
    )
    for title, words in REPORTS.items():
        took, peak = command_cost(environment, *words)
        print(f"  {title:21} {took:7.1f} s, {peak / 1e6:.0f} MB", flush=True)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--turns", type=int, nargs="*", default=[1_000, 10_000, 100_000])
    parser.add_argument("--one-conversation", action="store_true")
    options = parser.parse_args()
    with scratch_settings(options.home) as settings:
        Store.open(settings=settings).close()
        sample = list(filler.turns(options.data, 1_500))
        with multiprocessing.get_context("spawn").Pool() as pool:
            rate = sum(pool.map(rate_of_one_core, [(settings.cache, sample)] * os.cpu_count(), chunksize=1))
        print(f"the two models alone, on every core: {rate:.0f} turns a second")
        usage, imports = (
            median(
                seconds(subprocess.run, [sys.executable, *words], stdout=subprocess.DEVNULL)
                for _ in range(15)
            )
            for words in (["-m", "kgstore", "--help"], ["-c", "import typer, rich"])
        )
        print(f"--help takes {usage / imports:.2f} times as long as importing typer and rich")
        for count in options.turns:
            print(f"{count:,} turns")
            space = f"speed-{count}{'-one' * options.one_conversation}"
            environment = {
                name: value
                for name, value in os.environ.items()
                if not name.startswith(("NEO4J_", "KGSTORE_LLM"))
            }
            environment |= {
                "KGSTORE_HOME": str(settings.home),
                "KGSTORE_SPACE": space,
                "ORT_DISABLE_TELEMETRY": "1",
            }
            measure(
                settings,
                list(filler.turns(options.data, count, one_conversation=options.one_conversation)),
                space,
                environment,
            )


if __name__ == "__main__":
    main()
