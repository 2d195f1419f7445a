from concurrent.futures import ThreadPoolExecutor

import pytest

from kgstore import Conversation
from kgstore.errors import NotFoundError
from kgstore.reports.communities.detection import ViewCommunities
from tests.reports.chats import as_if_large, nodes, secret, team, turn, watched

QUESTIONS = [("What goes on?", "map-reduce"), ("What goes on?", "drift"), ("The zebra merger?", "map-reduce")]


def all_of(view):
    build = view.build_reports()
    overviews = [view.overview(question, method=method) for question, method in QUESTIONS]
    return build.communities, build.removed, view.reports(), overviews


def derived(driver, store):
    return nodes(driver, store, "Report") + nodes(driver, store, "Partition")


@pytest.fixture(scope="module")
def team_alone(new_store):
    store = new_store()
    store.ingest(team())
    return all_of(store.owner_view())


@pytest.fixture
def both(store):
    store.ingest(team(), readers="ben")
    store.ingest(secret(), readers="ana")
    return store


def test_a_reader_gets_nothing_hidden_though_the_owner_built_first(shared, team_alone):
    (hidden,) = (report for report in shared.owner_view().reports() if "zebra merger" in report.members)
    assert all_of(shared.view("ben")) == team_alone
    with pytest.raises(NotFoundError):
        shared.view("ben").report(hidden.community)


def test_a_revoke_starts_a_readers_reports_over(both, team_alone, driver):
    both.grant("ben", "board")
    both.view("ben").build_reports(resolution=2)
    assert "zebra" in str(both.view("ben").reports())
    both.revoke("ben", "board")
    assert all_of(both.view("ben")) == team_alone
    assert "zebra" not in str(derived(driver, both))
    both.revoke("ben", "team")
    assert both.view("ben").reports() == derived(driver, both) == []


def test_a_revoke_during_a_build_holds_for_its_result(both):
    both.grant("ben", "board")
    summarizer, _ = watched(before=lambda material: both.revoke("ben", "board"))
    reports = both.view("ben").reports(summarizer=summarizer)
    assert len(reports) == 5
    assert "zebra" not in str(reports)


def test_views_with_equal_inputs_share_reports_until_the_last_lets_go(shared, driver):
    assert shared.view("ben").build_reports().rebuilt == 5
    assert shared.view("ben", "cho").build_reports().reused == 5
    shared.view("ben").build_reports(summarizer=watched()[0])
    assert len(nodes(driver, shared, "Report")) == 10
    shared.view("ben", "cho").build_reports(summarizer=watched()[0])
    assert len(nodes(driver, shared, "Report")) == 5


def test_forgetting_takes_the_reports_and_partitions_that_it_shaped(both, team_alone, driver):
    both.view("ben").build_reports()
    bens = derived(driver, both)
    both.owner_view().build_reports()
    both.view("ana").build_reports()
    both.forget(conversation="board")
    assert derived(driver, both) == bens
    assert all_of(both.owner_view()) == team_alone
    both.forget(conversation="team", turn="7")
    assert derived(driver, both) == []


def test_forgetting_everything_leaves_nothing_but_other_peoples_reports(both, driver):
    driver.execute_query(
        "MATCH (c:Conversation {space: $space, id: 'team'}) "
        "CREATE (:Report {space: $space})-[:DERIVED_FROM]->(c)",
        space=both.space,
    )
    for view in (both.owner_view(), both.view("ben"), both.view("nobody")):
        view.build_reports()
    assert both.forget(everything=True).attached == {"DERIVED_FROM": 1}
    left = driver.execute_query("MATCH (node {space: $space}) RETURN properties(node)", space=both.space)
    assert [record[0] for record in left.records] == [{"space": both.space}]


def test_a_forget_while_a_report_is_written_leaves_none_of_it(both, driver):
    def forget(material):
        if "zebra merger" in material.members:
            both.forget(conversation="board")

    reports = both.owner_view().reports(summarizer=watched(before=forget)[0])
    assert len(reports) == len(nodes(driver, both, "Report")) == 5
    assert "zebra" not in str([reports, derived(driver, both)])


def test_a_forget_while_communities_are_found_leaves_none_of_it(both, driver, monkeypatch):
    read = ViewCommunities.read

    def read_then_forget(detected, wanted):
        communities = read(detected, wanted)
        monkeypatch.undo()
        both.forget(conversation="board")
        return communities

    monkeypatch.setattr(ViewCommunities, "read", read_then_forget)
    summarizer, calls = watched()
    both.owner_view().build_reports(summarizer=summarizer)
    assert len(calls) == 5
    assert "zebra" not in str(derived(driver, both))


def delete_by_hand(driver, store, label, id):
    query = f"MATCH (node:{label} {{space: $space, id: $id}}) DETACH DELETE node"
    assert driver.execute_query(query, space=store.space, id=id).summary.counters.nodes_deleted == 1


@pytest.mark.parametrize("sample", [1_000, 30])
def test_a_turn_that_is_deleted_in_cypher_leaves_every_report(store, driver, sample):
    store.ingest(team(), Conversation(id="zoo", turns=[turn(99, "jazz band", "zebra")]), readers="ben")
    store.ingest(Conversation(id="team", turns=[turn(98, "jazz band", "saxophone")]))
    owner, ben = store.owner_view(), store.view("ben")
    with as_if_large(sample=sample):
        for id, word in (("98", "saxophone"), ("99", "zebra")):
            assert all(word in str(view.reports()) for view in (owner, ben))
            delete_by_hand(driver, store, "Turn", id)
            store.ingest(Conversation(id="team", turns=[turn(int(id) + 100, "vegetable garden")]))
            assert word not in str(ben.overview("What about the jazz band?", read_only=True))
            for view in (owner, ben):
                assert word not in str([view.reports(), view.overview("What goes on?")])
                assert view.build_reports().rebuilt == 0
            assert word not in str(derived(driver, store))


def test_a_conversation_that_is_deleted_in_cypher_leaves_every_report(both, driver):
    views = both.owner_view(), both.view("ana")
    assert all("zebra" in str(view.reports()) for view in views)
    delete_by_hand(driver, both, "Conversation", "board")
    assert [len(view.reports()) for view in views] == [5, 0]
    assert views[0].build_reports(fresh=True).communities == 5
    assert "zebra" not in str([view.overview("What goes on?") for view in views])


def test_a_turn_that_is_deleted_in_cypher_during_a_build_is_not_in_its_result(store, driver):
    store.ingest(team(), Conversation(id="zoo", turns=[turn(99, "jazz band", "zebra")]))

    def delete(material):
        if "zebra" in material.members:
            delete_by_hand(driver, store, "Turn", "99")

    assert "zebra" not in str(store.owner_view().reports(summarizer=watched(before=delete)[0]))


def test_builds_at_once_store_each_report_once(shared, team_alone, driver):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: shared.view("ben").reports(), range(3)))
    assert results == [team_alone[2]] * 3
    assert len(derived(driver, shared)) == 6
