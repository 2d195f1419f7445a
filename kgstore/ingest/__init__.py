"""Conversations into the graph, and out of it again."""
