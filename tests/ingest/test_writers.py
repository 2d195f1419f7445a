"""Writers wait for each other only where they must, and leave the graph that turns would."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from tenacity import retry, stop_after_delay, wait_fixed

from kgstore import Store
from kgstore.graph.write import batch
from tests.chats import START, chat, graph_of, without_markers

PATIENCE = 60
"""Seconds, after which a writer that should not have waited fails the test."""
FIRST = chat("first", "Ana: I live in Berlin.")
SECOND, THIRD = chat("second", "Ana: I live in Berlin."), chat("third", "Ana: I live in Berlin.")


@pytest.fixture
def pool():
    with ThreadPoolExecutor(4) as pool:
        yield pool


@contextmanager
def held_open(pool, write):
    """The first transaction of `write` has done all but commit."""
    apply, written, go_on = batch.apply, threading.Event(), threading.Event()

    def held(*arguments):
        totals = apply(*arguments)
        if not written.is_set():
            written.set()
            go_on.wait(2 * PATIENCE)
        return totals

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batch, "apply", held)
        writing = pool.submit(write)
        try:
            assert written.wait(PATIENCE), writing.result(0)
            yield
        finally:
            go_on.set()
        writing.result(PATIENCE)


@retry(stop=stop_after_delay(PATIENCE), wait=wait_fixed(0.02), reraise=True)
def until_one_waits(driver):
    assert driver.execute_query("SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked'").records


def test_a_space_does_not_wait_for_another_even_in_a_forget(store, other_store, pool):
    store.ingest(FIRST, readers="ben")
    with held_open(pool, lambda: store.forget(conversation="first")):
        pool.submit(other_store.ingest, FIRST, readers="ben").result(PATIENCE)
        assert pool.submit(other_store.forget, conversation="first").result(PATIENCE).turns == 1


def test_conversations_that_share_names_and_readers_do_not_wait(store, other_store, driver, pool):
    def meanwhile(store):
        store.ingest(THIRD, readers="ben")
        store.add("first", speaker="Ana", text="I like Berlin.", id="2", at=START)
        store.revoke("ben", "first")

    for target in (store, other_store):
        target.ingest(FIRST, readers="ben")
    with held_open(pool, lambda: store.ingest(SECOND, readers="ben")):
        pool.submit(meanwhile, store).result(PATIENCE)
    other_store.ingest(SECOND, readers="ben")
    meanwhile(other_store)
    assert graph_of(driver, store) == graph_of(driver, other_store)
    assert driver.execute_query("MATCH (node:Kgstore) RETURN collect(node.kg_id)").records[0][0] == ["format"]


@pytest.mark.parametrize(
    "rival",
    [
        lambda store: store.ingest(chat("first", "Ana: Hello.")),
        lambda store: store.ingest(FIRST.model_copy(update={"private": True})),
        lambda store: store.forget(conversation="first"),
        lambda store: store.add("second", speaker="Ana", text="I live in Berlin.", id="2", at=START),
    ],
    ids=["retires a name", "retires a reader", "forgets", "adds to the same conversation"],
)
def test_what_an_open_transaction_relies_on_waits_for_it(store, other_store, driver, pool, rival):
    for target in (store, other_store):
        target.ingest(FIRST, readers="ben")
    with held_open(pool, lambda: store.ingest(SECOND, readers="ben")):
        waiting = pool.submit(rival, store)
        until_one_waits(driver)
    waiting.result(PATIENCE)
    other_store.ingest(SECOND, readers="ben")
    rival(other_store)
    assert graph_of(driver, store) == graph_of(driver, other_store)


def test_both_writers_of_a_deadlock_finish(store, pool):
    store.ingest(FIRST, SECOND)
    keys, database = store._space.keys, store._database
    both, attempts = threading.Barrier(2), []

    def cross(own, other):
        def work(run):
            attempts.append(own)
            run("write/conversations", rows=[{"kg_id": keys.conversation(own), "title": own}])
            if attempts.count(own) == 1:
                both.wait(PATIENCE)
            run("write/conversations", rows=[{"kg_id": keys.conversation(other), "title": own}])

        database.write(keys, work, [keys.conversation(own)])

    list(pool.map(cross, ["first", "second"], ["second", "first"]))
    assert len(attempts) == 3
    assert {conversation.title for conversation in store._space.all_conversations()} == {attempts[-1]}


def test_writers_side_by_side_leave_the_graph_of_one_after_another(store, other_store, driver, pool):
    people, cities = ["Ana", "Ben", "Cy", "Dee"], ["Oslo", "Rome", "Lima", "Bern", "Riga"]

    def work(space, writer):
        own = Store.open(space, driver=driver)
        for step in range(4):
            name, (home, host) = f"{writer} {step}", (cities[(writer + step + more) % 5] for more in (0, 2))
            speaker, reader = people[(writer + step) % 4], f"reader {step}"
            lines = [f"{speaker}: I live in {home}.", f"{speaker}: {host} hosts {people[step]}."]
            own.ingest(chat(name, *lines), readers=reader)
            if step == writer:
                own.forget(conversation=name)
            elif step % 2:
                own.ingest(chat(name, f"{speaker}: I visited Town{step}.", lines[1]))

    list(pool.map(work, [store.space] * 4, range(4)))
    for writer in range(4):
        work(other_store.space, writer)
    assert without_markers(graph_of(driver, store)) == without_markers(graph_of(driver, other_store))
