"""Questions to answers: the walk, PageRank, their fusion, and when to decline."""
