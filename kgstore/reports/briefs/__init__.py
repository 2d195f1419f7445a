"""Writes the report on one community: by quoting its turns, or with the language model."""
