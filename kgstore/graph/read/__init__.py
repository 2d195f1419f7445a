"""Queries inside a view. Each goes through a `ViewReads`, and returns typed rows."""
