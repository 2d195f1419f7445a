"""The shortcuts around spaCy give what spaCy does, and keep no more than they may."""

import pytest

from kgstore.language.extraction.parsing import morphology

SENTENCES = [
    "There are two geese, and there's a mouse that Lena's dogs were chasing.",
    "I ain't gonna go, but y'all gotta see 'em, so let's say nothin' if it's late.",
    "We can't tell who won't have done it, and he'd rather not.",
    "She got better results than those, because someone has rebased the oldest branches.",
    "Go ai",
    "na",
]


@pytest.fixture
def parser(extractor):
    return extractor._parser


@pytest.mark.parametrize("text", SENTENCES)
def test_lemmas_and_parts_of_speech_are_those_of_the_models_own_components(parser, text):
    model = parser._pipeline
    doc = model.get_pipe("lemmatizer")(model.get_pipe("attribute_ruler")(model(text)))
    expected = [(token.lemma_, token.pos_, token.tag_, token.dep_) for token in doc]
    assert list(parser._morphology.of(list(model(text)))) == expected


def test_the_parser_does_not_keep_every_word_that_it_reads(parser, monkeypatch):
    monkeypatch.setattr(morphology, "_CACHE_SIZE", 10)
    vocabulary = parser._pipeline.vocab
    before = len(vocabulary.strings)
    parser.parse([f"We sold the zork{letter}s." for letter in "abcdefghijklmnopqrstuvwxyz"])
    assert len(vocabulary.strings) == before
    assert "zorkas" not in vocabulary
    assert len(parser._morphology._lemmas) <= 10
    assert len(parser._pipeline.get_pipe("lemmatizer").cache) <= 10
