import json
import sys

import pytest

from kgstore.cli import main


@pytest.fixture
def cli(endpoint, monkeypatch, capsys):
    """Runs a command in this process, and returns its exit code, output and messages."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["kgstore", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return stop.value.code, json.loads(out) if out and "--json" in arguments else out, err

    return run


@pytest.fixture(scope="session")
def query(driver):
    return lambda text, **parameters: [dict(row) for row in driver.execute_query(text, parameters).records]
