"""Keeps the models' results in a file, because a fit asks them the same things several times."""

import hashlib
import pickle
import sqlite3

from kgstore.inference.answering import AnswerModels
from kgstore.inference.convert import VERSION


def memo(path):
    """Returns `results(name, inputs, compute)`, which computes only the results that the file lacks."""
    database = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    database.executescript(
        "PRAGMA journal_mode = wal; PRAGMA synchronous = off; CREATE TABLE IF NOT EXISTS c(k PRIMARY KEY, v)"
    )

    def results(name, inputs, compute):
        keys = [hashlib.md5(repr((name, *arguments)).encode()).digest() for arguments in inputs]
        rows = [database.execute("SELECT v FROM c WHERE k = ?", [key]).fetchone() for key in keys]
        missing = [index for index, row in enumerate(rows) if row is None]
        for index, value in zip(
            missing, compute([inputs[at] for at in missing]) if missing else (), strict=True
        ):
            rows[index] = [pickle.dumps(value)]
            database.execute("INSERT OR REPLACE INTO c VALUES (?, ?)", [keys[index], *rows[index]])
        return [pickle.loads(value) for (value,) in rows]

    return results


def remembered(models, path):
    """Results are kept by the conversion's version. Delete the file when a model changes in another way."""
    results = memo(path)

    def kept(name, model):
        return lambda *arguments: results((name, VERSION), [arguments], lambda _: [model(*arguments)])[0]

    def relevance(question, texts):
        def compute(missing):
            return models.relevance(question, [text for _, text in missing])

        return results(("relevance", VERSION), [(question, text) for text in texts], compute)

    return AnswerModels(relevance, kept("bounds", models.bounds), kept("write", models.write))
