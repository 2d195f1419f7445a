"""Step 2: parses sentences with spaCy, into dependency trees of plain Python objects."""
