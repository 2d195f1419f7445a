"""The models, with what they returned kept in a file. A fit asks the same of them several times."""

import hashlib
import pickle
import sqlite3

from kgstore.inference.answering import AnswerModels


def memo(path):
    """A function that gives the result of each of some inputs, and computes only those not in the file."""
    database = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    database.executescript(
        "PRAGMA journal_mode = wal; PRAGMA synchronous = off; CREATE TABLE IF NOT EXISTS c(k PRIMARY KEY, v)"
    )

    def each(name, inputs, compute):
        keys = [hashlib.md5(repr((name, *given)).encode()).digest() for given in inputs]
        rows = [database.execute("SELECT v FROM c WHERE k = ?", [key]).fetchone() for key in keys]
        missing = [index for index, row in enumerate(rows) if row is None]
        for index, value in zip(
            missing, compute([inputs[at] for at in missing]) if missing else (), strict=True
        ):
            rows[index] = [pickle.dumps(value)]
            database.execute("INSERT OR REPLACE INTO c VALUES (?, ?)", [keys[index], *rows[index]])
        return [pickle.loads(value) for (value,) in rows]

    return each


def remembered(models, path):
    """Delete the file when a model, or the way it is run, changes."""
    each = memo(path)

    def one(name, model):
        return lambda *given: each(name, [given], lambda _: [model(*given)])[0]

    def relevance(question, texts):
        pairs = [(question, text) for text in texts]
        return each("rr", pairs, lambda missing: models.relevance(question, [text for _, text in missing]))

    return AnswerModels(relevance, one("bounds", models.bounds), one("write", models.write))
