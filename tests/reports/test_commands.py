import json
import os
import subprocess
import sys
import threading

import pytest
from typer.testing import CliRunner

from kgstore import Conversation, Settings, Store, Turn
from kgstore.cli import app
from tests.llm.stub import fitting
from tests.reports.chats import nodes, team


@pytest.fixture
def run(shared):
    def run(*arguments, space=shared.space, reader="ben", **env):
        return CliRunner().invoke(app, [*arguments, "--space", space, "--as", reader], env=env)

    return run


def test_the_commands_print_the_fixed_json_fields(view, run):
    built = json.loads(run("reports", "build", "--json").stdout)
    assert built == {"communities": 5, "rebuilt": 5, "reused": 0, "removed": 0}
    report = json.loads(run("reports", "list", "--json").stdout)["reports"][0]
    assert report.keys() >= {"community", "membership_revision", "members", "text", "sources"}
    assert run("reports", "show", report["community"]).stdout == report["text"] + "\n"
    assert f"reuse   {report['community']}  up to date" in run("reports", "build", "--dry-run").stdout
    overview = view.overview("What goes on?")
    assert run("overview", "What goes on?").stdout == f"{overview.answer}\n{overview.note}\n"
    page = run("overview", "What goes on?", "--markdown").stdout
    assert page.startswith(f"# What goes on?\n\n{overview.lead}\n\n- ")
    assert run("reports", "show", report["community"], "--markdown").stdout.startswith(
        f"# {report['title']}\n"
    )
    assert run("overview", "What goes on?", "--markdown", "--json").exit_code == 2
    assert run("reports", "list", reader="stranger").stdout == "No reports.\n"


def test_a_failed_report_fails_the_command_after_its_counts(run, stub):
    stub.respond = lambda body: (400, {}, {}) if "jazz" in str(body) else fitting(body)
    result = run("reports", "build", KGSTORE_LLM_URL=stub.url)
    assert (result.exit_code, result.stdout) == (1, "5 reports: 4 rebuilt, 0 reused, 0 removed, 1 failed.\n")


def test_what_people_said_reaches_the_terminal_as_text(store, run):
    said = Turn(
        speaker="Ana\n- Ben", text="The kiln\x1b[2J broke.", assertions=[("Ana", "fire", "kiln\x1b[2J")]
    )
    store.ingest(Conversation(id="c", turns=[said]), readers="ben")
    printed = run("overview", "What goes on?", space=store.space).stdout
    assert "kiln\\x1b[2J broke" in printed
    assert "\x1b" not in printed
    assert len(printed.splitlines()) == 3


@pytest.mark.slow
def test_a_killed_build_goes_on_where_it_stopped(store, other_store, driver, stub):
    for space in (store, other_store):
        space.ingest(team())
    third, killed = threading.Event(), threading.Event()

    def respond(body):
        if len(stub.bodies) == 3:
            third.set()
            killed.wait()
        return fitting(body)

    stub.respond = respond
    command = [sys.executable, "-m", "kgstore", "reports", "build", "--json", "--space", store.space]
    environment = os.environ | {"KGSTORE_LLM_URL": stub.url, "KGSTORE_LLM_CONCURRENCY": "1"}
    with subprocess.Popen(command, env=environment) as process:
        third.wait(120)
        process.kill()
    killed.set()
    again = subprocess.run(command, env=environment, capture_output=True, check=True)
    assert json.loads(again.stdout) == {"communities": 5, "rebuilt": 3, "reused": 2, "removed": 0}
    settings = Settings(llm_url=stub.url)
    resumed, undisturbed = (
        Store.open(space.space, driver=driver, settings=settings).owner_view().reports()
        for space in (store, other_store)
    )
    assert resumed == undisturbed
    assert len(nodes(driver, store, "Report")) == 5
