"""Step 1: turns a message into short English sentences that the parser can read."""
