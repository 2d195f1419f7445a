"""The optional language model: its endpoint, and requests whose replies cite what was sent."""
