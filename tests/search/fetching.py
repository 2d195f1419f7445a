from kgstore.graph.read.blocks import Block


def fetches(monkeypatch):
    """A list that gains each block that comes from the database."""
    fetched = []
    monkeypatch.setattr("kgstore.graph.read.blocks.Block", lambda *its: fetched.append(its) or Block(*its))
    return fetched
