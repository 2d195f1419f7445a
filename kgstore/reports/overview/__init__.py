"""Answers a question about a whole view from its reports. `answering.py` puts the steps together."""
