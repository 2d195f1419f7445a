"""Step 4: finds the names and topics in a turn, parsed or not. Start at `extract.py`."""
