"""Hands the graph to other tools: exports and backups, networkx and scipy, and Neo4j Browser."""
