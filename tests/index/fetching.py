from kgstore.index import Block


def fetches(monkeypatch):
    """A list that gains each block that comes from the database."""
    fetched = []
    monkeypatch.setattr(
        "kgstore.graph.read.view.Block", lambda *fields: fetched.append(fields) or Block(*fields)
    )
    return fetched
