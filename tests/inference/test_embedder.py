"""An embedding model runs as its own files say, and a batch changes no text's vectors."""

import json
import os
import pickle
import platform
import random
import subprocess
import sys

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from kgstore import Settings, Turn
from kgstore.errors import InputError
from kgstore.graph.rows import EmbeddingModel
from kgstore.inference.checkpoint_files import FILES
from kgstore.inference.convert import convert
from kgstore.inference.embedder import Embedder, read_description
from kgstore.inference.models import DEFAULT_MODEL, Models
from kgstore.ingest.derive import derive
from tests.inference.reference import Reference
from tests.inference.tiny import EMBEDDER, RERANKER, WIDTH, WORDS, save, save_tensors

TEXT = "ana is in lisbon"
POOLING, PROMPTS = "1_Pooling/config.json", "config_sentence_transformers.json"
VOCABULARY = ["we", "moved", "the", "billing", "service", "to", "Lisbon", "kickboxing", "on", "Friday", "why"]


def unit(vector):
    return vector / np.linalg.norm(vector)


def modules(*kinds):
    return {"modules.json": [{"type": f"sentence_transformers.models.{kind}"} for kind in kinds]}


def sentences(count):
    generator = random.Random(0)
    return [" ".join(generator.choices(VOCABULARY, k=generator.randint(0, 9))) for _ in range(count)]


def passage(embedder, text):
    ((_, encoded),) = embedder.encode_passages([text])
    return encoded


@pytest.fixture
def source(tmp_path):
    save(tmp_path / "source", EMBEDDER)
    return tmp_path / "source"


@pytest.fixture
def load(source, tmp_path_factory):
    """Adds JSON files to the model in `source`, converts it, and returns its embedder."""

    def load(files=None, name="tiny"):
        for file, content in (files or {}).items():
            (source / file).parent.mkdir(exist_ok=True)
            (source / file).write_text(json.dumps(content), encoding="utf-8")
        convert(source, target := tmp_path_factory.mktemp("converted"), name, None)
        return Embedder(name, target, read_description(target)[0])

    return load


def states(source, text):
    return Reference(source).states([WORDS.index(word) for word in ["<s>", *text.split(), "</s>"]])


@pytest.mark.parametrize("architecture", ["BertModel", "BertForMaskedLM", "RobertaModel", "XLMRobertaModel"])
def test_a_bare_checkpoint_is_pooled_by_mean(load, source, architecture):
    save(source, architecture)
    expected = states(source, TEXT)
    vector, words, word_vectors = load().encode(TEXT)
    assert vector == pytest.approx(unit(expected.mean(axis=0)), abs=0.02)
    assert words == ["ana", "lisbon"]
    assert word_vectors == pytest.approx(np.array([unit(expected[1]), unit(expected[4])]), abs=0.02)


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda rows: rows[0]),
        ({"pooling_mode_max_tokens": True}, lambda rows: rows.max(axis=0)),
        ({"pooling_mode_weightedmean_tokens": True}, lambda rows: np.arange(1, 7) @ rows),
        ({"pooling_mode": "lasttoken"}, lambda rows: rows[-1]),
        (
            {"pooling_mode": ["cls", "mean_sqrt_len_tokens"]},
            lambda rows: np.hstack([rows[0], rows.sum(axis=0) / 6**0.5]),
        ),
    ],
)
def test_the_models_own_pooling_is_used(load, source, config, pool):
    embedder = load(modules("Transformer", "Pooling", "Normalize") | {POOLING: config})
    assert embedder.embed(TEXT) == pytest.approx(unit(pool(states(source, TEXT))), abs=0.02)


def test_a_dense_layer_follows_the_pooling(load, source):
    weight, bias = np.random.default_rng(0).normal(0, 0.25, (8, WIDTH)), np.linspace(-1, 1, 8)
    (source / "2_Dense").mkdir()
    save_tensors(source / "2_Dense", {"linear.weight": weight, "linear.bias": bias})
    dense = {"bias": True, "activation_function": "torch.nn.modules.activation.Tanh"}
    embedder = load(modules("Transformer", "Pooling", "Dense") | {POOLING: {}, "2_Dense/config.json": dense})
    expected = np.tanh(weight @ states(source, TEXT).mean(axis=0) + bias)
    assert embedder.embed(TEXT) == pytest.approx(unit(expected), abs=0.03)


@pytest.mark.parametrize(
    ("files", "words_read"),
    [
        ({"sentence_bert_config.json": {"max_seq_length": 5}}, 3),
        ({"tokenizer_config.json": {"model_max_length": 6}}, 4),
        ({"tokenizer_config.json": {"model_max_length": 10**30}}, 512),
    ],
)
def test_a_text_is_cut_at_the_models_maximum_length(load, files, words_read):
    embedder, words = load(files), TEXT.split() * 200
    whole, cut, shorter = (
        embedder.embed(" ".join(words[:end])) for end in (None, words_read, words_read - 1)
    )
    assert whole.tolist() == cut.tolist() != shorter.tolist()


def test_a_model_may_ask_for_lower_case(load, source):
    cased = json.loads((source / "tokenizer.json").read_bytes()) | {"normalizer": None}
    assert load({"tokenizer.json": cased}).encode("Ana").words == []
    assert load({"sentence_bert_config.json": {"do_lower_case": True}}).encode("Ana").words == ["ana"]


@pytest.mark.parametrize(("includes_prompt", "start"), [(True, 0), (False, 2)])
def test_queries_and_passages_get_their_prompts(load, source, includes_prompt, start):
    prompts = {"prompts": {"query": "where ", "document": "tea "}}
    embedder = load({PROMPTS: prompts, POOLING: {"include_prompt": includes_prompt}})
    for prompt, encoded in (("where", embedder.encode(TEXT)), ("tea", passage(embedder, TEXT))):
        expected = states(source, f"{prompt} {TEXT}")[start:].mean(axis=0)
        assert encoded.vector == pytest.approx(unit(expected), abs=0.02)
        assert encoded.words == ["ana", "lisbon"]


@pytest.mark.parametrize(
    ("name", "stated", "prompts"),
    [
        ("intfloat/multilingual-e5-base", {}, ("query: ", "passage: ")),
        ("/models/e5-small-v2", {"prompts": {"query": "", "document": ""}}, ("query: ", "passage: ")),
        ("intfloat/e5-small-v2", {"prompts": {"query": "q "}}, ("q ", "")),
        ("a/b", {"prompts": {"any": "text "}, "default_prompt_name": "any"}, ("text ", "text ")),
        ("intfloat/multilingual-e5-large-instruct", {}, ("", "")),
    ],
)
def test_a_model_that_states_no_prompts_gets_its_familys(load, name, stated, prompts):
    _, config = read_description(load({PROMPTS: stated}, name).folder)
    assert (config.query_prompt, config.passage_prompt) == prompts


def test_the_digest_follows_the_weights_and_the_configuration_but_not_the_name(load, source):
    digests = [load(name="a/b").digest, load({POOLING: {"pooling_mode": "cls"}}).digest]
    assert load(name="c/d").digest == digests[1]
    save(source, EMBEDDER, seed=1)
    assert len({*digests, load().digest}) == 3


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (
            {"config.json": {"architectures": ["MPNetModel"], "model_type": "mpnet"}},
            "MPNetModel, where a BERT",
        ),
        (
            {"config.json": {"architectures": [RERANKER], "model_type": "bert"}},
            "Classification, where a BERT",
        ),
        (modules("Transformer", "Pooling"), "1_Pooling/config.json cannot be read"),
        (modules("Transformer", "CNN", "Pooling"), "lists Transformer CNN Pooling"),
        ({POOLING: {"pooling_mode": "median"}}, "names median, where cls or"),
    ],
)
def test_a_model_that_would_run_wrongly_is_refused(load, files, cause):
    with pytest.raises(InputError, match=cause):
        load(files)


def test_a_batch_gives_each_text_the_very_result_that_it_gets_alone():
    embedder, texts = Models(Settings().cache).embedder(DEFAULT_MODEL), sentences(100)
    texts += [f"Room {number} is {'very ' * 30}big" for number in range(20)]  # More than one batch holds.
    together = dict(embedder.encode_passages(texts))
    for position, text in enumerate(texts):
        np.testing.assert_equal(tuple(together[position]), tuple(passage(embedder, text)))


def test_a_job_of_ingest_is_embedded_in_few_batches(monkeypatch):
    import ctranslate2

    forward, sizes = ctranslate2.Encoder.forward_batch, []

    def counted(encoder, ids, **options):
        sizes.append(len(ids))
        return forward(encoder, ids, **options)

    models = Models(Settings().cache)
    model = EmbeddingModel(DEFAULT_MODEL, models.embedder(DEFAULT_MODEL).digest)
    job = [(Turn(speaker="Ana", text=f"I painted room {number}."), []) for number in range(80)]
    monkeypatch.setattr(ctranslate2.Encoder, "forward_batch", counted)
    together = derive(models, model, job)
    assert sizes == [80]
    assert together[::20] == [derive(models, model, [turn])[0] for turn in job[::20]]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="Only an x86 can overflow.")
def test_a_processor_without_vnni_gives_nearly_the_same_vectors():
    embedder, texts = Models(Settings().cache).embedder(DEFAULT_MODEL), sentences(20)
    code = "import pickle, sys; embedder, texts = pickle.load(sys.stdin.buffer)"
    code += "; pickle.dump([embedder.embed(text) for text in texts], sys.stdout.buffer)"
    output = subprocess.check_output(
        [sys.executable, "-c", code],
        input=pickle.dumps((embedder, texts)),
        env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"},
    )
    cosines = [
        vector @ embedder.embed(text) for vector, text in zip(pickle.loads(output), texts, strict=True)
    ]
    assert np.mean(cosines) > 0.999


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "question", "prompts", "max_tokens"),
    [
        (
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            "Warum wurde den Kunden zweimal Geld abgebucht?",
            ("", ""),
            128,
        ),
        ("intfloat/e5-small-v2", "Why did clients pay double?", ("query: ", "passage: "), 512),
    ],
)
def test_a_real_model_matches_its_checkpoint_and_finds_a_turn_by_meaning(
    new_store, tmp_path, name, question, prompts, max_tokens
):
    answer = "A retry bug charged the customers twice."
    store = new_store(settings=Settings(embedding_model=name))
    for number, text in enumerate(["Lunch is at noon.", answer, "The cat sleeps on the sofa all day."]):
        store.add(f"chat {number}", speaker="Ana", text=text)
    assert store.owner_view().search(question)[0].text == answer

    for file in FILES:
        hf_hub_download(name, file, local_dir=tmp_path)
    tokenizer = Tokenizer.from_file(tmp_path / "tokenizer.json")
    tokenizer.padding = None
    reference, tokenizer = Reference(tmp_path), tokenizer.compile()
    embedder = Models(Settings().cache).embedder(name)
    vectors = (store.embed(question), passage(embedder, answer).vector)
    for prompt, text, vector in zip(prompts, (question, answer), vectors, strict=True):
        expected = reference.states(list(tokenizer.encode(prompt + text).ids)).mean(axis=0)
        assert unit(expected) @ vector > 0.995
    _, config = read_description(embedder.folder)
    assert (config.query_prompt, config.passage_prompt, config.max_tokens) == (*prompts, max_tokens)
