import json

import pytest


@pytest.fixture
def cli(run):
    """`run`, with the output of --json parsed."""

    def parsed(*arguments):
        code, out, err = run(*arguments)
        return code, json.loads(out) if out and "--json" in arguments else out, err

    return parsed


@pytest.fixture(scope="session")
def query(driver):
    return lambda text, **parameters: [dict(row) for row in driver.execute_query(text, parameters).records]
