"""Communities of the things that a view mentions together, their reports, and answers from those."""
