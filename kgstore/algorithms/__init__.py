"""Pure functions over plain data: PageRank, partitions and the dependency planner.

Import the module that you need. Nothing is imported here, so that PageRank does not pay for the rest.
"""
