"""Finds the things that a view mentions together, and assigns each turn to one such community."""
