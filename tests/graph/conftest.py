import pytest

from tests.graph.tour import tour


@pytest.fixture(scope="package")
def toured(new_store, driver):
    return tour(new_store(), new_store(), driver)
