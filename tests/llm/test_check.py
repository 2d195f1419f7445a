"""`kgstore llm check`."""

import json
import socket

import pytest

from tests.llm.stub import data_of, reply, too_long, with_usage

COPIED = reply({"copied_words": "Priya moved the launch to Friday."})


@pytest.fixture
def check(run, stub, monkeypatch):
    """Runs the command against the stub. Returns its exit code, and its last line."""
    monkeypatch.setenv("KGSTORE_LLM_URL", stub.url)

    def check():
        code, out, _ = run("llm", "check")
        return code, out.splitlines()[-1]

    return check


def is_long(body):
    return len(data_of(body).get("rest", "")) > 10_000


def test_a_sound_endpoint_passes(check, stub, run):
    stub.respond = lambda body: COPIED
    assert check() == (0, "ok      A request may have 8,000 tokens, and a reply 8,000.")
    assert list(map(is_long, stub.bodies)) == [False, True]
    result = json.loads(run("llm", "check", "--json")[1])
    assert result["ok"]
    assert [row["name"] for row in result["checks"] if row["ok"]] == [
        "endpoint",
        "schema",
        "quoting",
        "context",
    ]


def test_a_small_context_passes_with_the_budget_that_fits_it(check, stub):
    stub.respond = lambda body: too_long(4096) if is_long(body) else COPIED
    assert check() == (0, "ok      A request may have 3,072 tokens, and a reply 1,024.")


@pytest.mark.parametrize(
    ("respond", "advice"),
    [
        (lambda body: (401, {}, {}), "refused the key. Check KGSTORE_LLM_KEY."),
        (lambda body: reply("Priya moved the launch to Friday"), "ignores the JSON schema"),
        (lambda body: reply({"sentence": "Priya moved the launch to Friday"}), "ignores the JSON schema"),
        (lambda body: reply("<think>", "length"), "Raise KGSTORE_LLM_OUTPUT_TOKENS"),
        (lambda body: reply("", refusal="No."), "refused the text"),
        (lambda body: too_long(512) if is_long(body) else COPIED, "context of 512 tokens"),
        (lambda body: with_usage(COPIED, 2050 if is_long(body) else 40, 9), "OLLAMA_CONTEXT_LENGTH=16384"),
    ],
)
def test_each_fault_is_named(check, stub, respond, advice):
    stub.respond = respond
    code, line = check()
    assert (code, line[:6], advice in line) == (1, "FAILED", True), line


def test_a_model_that_cannot_quote_fails(check, stub, run):
    stub.respond = lambda body: reply({"copied_words": "The launch is on Monday"})
    code, out, _ = run("llm", "check")
    assert (code, "FAILED  The model cannot copy a sentence" in out) == (1, True)


def test_a_wrong_name_or_path_gets_a_hint(check, stub, monkeypatch):
    stub.respond, stub.models = lambda body: (404, {}, {}), ["small", "\x1b[2Jlarge"]
    assert check()[1].endswith("The endpoint's models are small, \\x1b[2Jlarge.")
    monkeypatch.setenv("KGSTORE_LLM_URL", stub.url.removesuffix("/v1"))
    assert check()[1].endswith("Most addresses end in /v1.")


def test_an_endpoint_that_is_down_or_not_set_is_named(check, run, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("KGSTORE_LLM_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        assert "Cannot reach the model at 127.0.0.1" in check()[1]
    monkeypatch.delenv("KGSTORE_LLM_URL")
    code, _, messages = run("llm", "check")
    assert (code, messages.startswith("KGSTORE_LLM_URL is not set.")) == (1, True)
