import threading
from concurrent.futures import ThreadPoolExecutor

from kgstore import Settings, Turn
from kgstore.inference.models import Models
from kgstore.language.extraction.extractor import Extractor
from kgstore.language.extraction.parsing.parser import Parser

NOTE = [(Turn(speaker="Ben", text="I live in Lisbon."), [])]
LONG_NOTE = [(Turn(speaker="Ana", text=" ".join(f"I painted room {n}." for n in range(1_500))), [])]


def test_a_note_is_parsed_between_the_batches_of_a_long_one_and_neither_changes(monkeypatch):
    models, parse = Models(Settings().cache), Parser.parse
    expected = [Extractor(models.cache).extract(turns) for turns in (LONG_NOTE, NOTE)]
    started, parser_is_free, batches = threading.Event(), threading.Lock(), []

    def watched(parser, sentences):
        assert parser_is_free.acquire(blocking=False)
        batches.append(sentences)
        started.set()
        trees = parse(parser, sentences)
        parser_is_free.release()
        return trees

    monkeypatch.setattr(Parser, "parse", watched)
    with ThreadPoolExecutor(1) as pool:
        long = pool.submit(models.extract, LONG_NOTE)
        assert started.wait(60)
        short = models.extract(NOTE)
    assert [long.result(), short] == expected
    assert ["I live in Lisbon."] in batches[1:-1]
