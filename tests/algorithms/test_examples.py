import doctest
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "algorithms.md"


def test_the_examples_in_the_manual_print_what_it_says():
    failed, attempted = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert failed == 0 < attempted
