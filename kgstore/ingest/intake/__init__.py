"""Stores incoming conversations. `bulk` and `live` are the two ways in, and both use `run.Intake`."""
