"""A converted model computes what its checkpoint does, to the precision of its quantized weights."""

import numpy as np
import pytest

from kgstore.errors import InputError
from kgstore.inference.answering import Generator, Reranker, SpanFinder
from kgstore.inference.convert import convert
from tests.inference.reference import Reference
from tests.inference.tiny import RERANKER, WORDS, WRITER, save

FAMILIES = ["Bert", "Roberta", "XLMRoberta"]
QUESTION = "where is ana"


def pair_states(model, text):
    first, second = ["<s>", *QUESTION.split(), "</s>"], [*text.split(), "</s>"]
    return model.states([WORDS.index(word) for word in first + second], [0] * len(first) + [1] * len(second))


@pytest.fixture
def converted(tmp_path, monkeypatch):
    """Saves a checkpoint, converts it into `tmp_path`, and returns the checkpoint's folder."""
    # The weights are multiplied as floats, so that the only error is that of the conversion.
    monkeypatch.setattr("kgstore.inference.runtime._ARITHMETIC", "float32")

    def converted(architecture, **config):
        save(tmp_path / "source", architecture, **config)
        convert(tmp_path / "source", tmp_path, "tiny", architecture)
        return tmp_path / "source"

    return converted


@pytest.mark.parametrize("family", FAMILIES)
def test_a_reranker_gives_the_logits_of_its_checkpoint(converted, tmp_path, family):
    model = Reference(converted(f"{family}ForSequenceClassification"))
    hidden, output = (
        ("pooler.dense", "classifier") if family == "Bert" else ("classifier.dense", "classifier.out_proj")
    )
    texts = ["ana is in lisbon", "tea", "lisbon is in ana in tea", "in lisbon", "where is tea"]
    firsts = np.array([pair_states(model, text)[0] for text in texts])
    expected = model.linear(output, np.tanh(model.linear(hidden, firsts)))[:, 0]
    assert Reranker(tmp_path).relevance(QUESTION, texts) == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_span_model_gives_the_logits_of_its_checkpoint(converted, tmp_path, family):
    model = Reference(converted(f"{family}ForQuestionAnswering"))
    logits = model.linear("qa_outputs", pair_states(model, "ana is in lisbon"))
    starts, ends, none = SpanFinder(tmp_path).bounds(QUESTION, ["Ana", "is", "in", "Lisbon"])
    assert [*starts, *ends, none] == pytest.approx([*logits[-5:-1].T.flat, logits[0].sum()], abs=0.1)


def test_a_t5_writes_what_its_checkpoint_would(converted, tmp_path):
    converted(WRITER)
    assert Generator(tmp_path).write(QUESTION) == ("in lisbon", pytest.approx(0, abs=0.01))


@pytest.mark.parametrize(
    ("architecture", "config", "cause"),
    [
        (WRITER, {"feed_forward_proj": "relu"}, "T5's first version"),
        (RERANKER, {"hidden_act": "relu"}, "hidden_act is relu, where gelu"),
        (RERANKER, {"position_embedding_type": "relative_key"}, "is relative_key, where absolute"),
    ],
)
def test_a_variant_that_would_run_wrongly_is_refused(converted, architecture, config, cause):
    with pytest.raises(InputError, match=cause):
        converted(architecture, **config)
