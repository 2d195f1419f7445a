"""The graph as other tools take it: files, networkx and scipy, and Neo4j Browser."""
