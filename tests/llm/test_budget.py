from contextlib import suppress

import pytest

from kgstore import Settings
from kgstore.errors import ContextError, ModelError, ReplyError
from kgstore.llm.budget import estimated_tokens
from kgstore.llm.client import open_model
from kgstore.llm.replies import StrictReply
from tests.llm.stub import reply, too_long, with_usage

GOOD = reply({"word": "yes"})


class Word(StrictReply):
    word: str


def refusal(message, **more):
    return 400, {}, {"error": {"message": message, **more}}


def fill(model):
    """Sends requests that fill the budget, until one fits."""
    while True:
        with suppress(ContextError):
            return model.request("Say it.", {"text": "x" * (model.budget.room("Say it.") - 20)}, Word).word


@pytest.mark.parametrize(
    ("response", "budget"),
    [
        (too_long(4096), (3072, 1024)),
        (refusal("This model's maximum context length is 8192 tokens. However, you…"), (6144, 2048)),
        (
            refusal(
                "'max_tokens' or 'max_completion_tokens' is too large: 8000. This model's maximum context "
                "length is 8192 tokens and your request has 6000 input tokens",
                param="max_tokens",
            ),
            (6144, 2048),
        ),
        (
            refusal("Input tokens exceed the configured limit of 6000", code="context_length_exceeded"),
            (4500, 1500),
        ),
        (refusal("max_tokens is too large: 8000. This model supports at most 4096"), (8000, 2999)),
        (refusal("Your input exceeds the context window of this model."), (8000, 2999)),
        (with_usage(reply('{"wo', "length"), 4000, 96), (3072, 1024)),
    ],
)
def test_the_budget_shrinks_to_the_context_that_the_endpoint_names(stub, response, budget):
    stub.first(response, GOOD)
    with open_model(Settings(llm_url=stub.url)) as model:
        assert fill(model) == "yes"
        assert (model.budget, model.report_budget) == (budget, (3000, 1000))
    assert [body["max_tokens"] for body in stub.bodies] == [8000, budget[1]]


def test_the_budget_shrinks_further_for_a_tokenizer_that_needs_more_tokens(stub):
    stub.respond = lambda body: too_long(4096) if len(body["messages"][1]["content"]) > 8000 else GOOD
    with open_model(Settings(llm_url=stub.url)) as model:
        assert (fill(model), len(stub.bodies)) == ("yes", 3)


@pytest.mark.parametrize(
    ("settings", "context", "limits"),
    [
        ({"llm_input_tokens": 9000, "llm_output_tokens": 500}, 4096, [500]),
        ({"llm_output_tokens": 3500}, 4096, [3500]),
        ({}, 512, [8000]),
        ({}, 4096, [8000, 1024, 767, 575]),
    ],
)
def test_a_budget_that_cannot_shrink_ends_in_advice(stub, settings, context, limits):
    stub.respond = lambda body: too_long(context)
    with (
        open_model(Settings(llm_url=stub.url, **settings)) as model,
        pytest.raises(ModelError, match=f"context of {context:,} tokens.*KGSTORE_LLM_INPUT_TOKENS"),
    ):
        fill(model)
    assert [body["max_tokens"] for body in stub.bodies] == limits


def test_what_the_user_has_set_is_obeyed(stub):
    stub.first(too_long(4096), GOOD)
    with open_model(Settings(llm_url=stub.url, llm_output_tokens=96)) as model:
        fill(model)
        assert (model.budget, model.report_budget) == ((4000, 96), (3000, 96))


def test_tokens_are_the_endpoints_count_or_else_an_estimate_and_bad_replies_count(stub):
    stub.first(with_usage(GOOD, 70, 5), with_usage(reply("Hmm."), 30, 2), with_usage(GOOD, "many", None))
    with open_model(Settings(llm_url=stub.url)) as model:
        model.request("Say it.", {}, Word)
        with pytest.raises(ReplyError):
            model.request("Say it.", {}, Word)
        assert (model.usage, model.usage.tokens) == ((2, 100, 7), 107)
        model.request("Say it.", {"text": "x" * 3000}, Word)
        estimate = estimated_tokens("Say it.", {"text": "x" * 3000}, Word.model_json_schema())
        assert model.usage == (3, 100 + estimate, 7 + 8)
