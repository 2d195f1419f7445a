// Finds where an export with no ids overlaps a stored conversation.
CREATE INDEX kgstore_turn_fingerprint IF NOT EXISTS
FOR (turn:Turn) ON (turn.fingerprint)
