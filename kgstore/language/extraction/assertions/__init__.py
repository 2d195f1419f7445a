"""Step 3: finds the subjects, relations and values in a parsed sentence. Start at `extract.py`."""
