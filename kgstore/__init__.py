"""Conversations as a knowledge graph in Neo4j."""
