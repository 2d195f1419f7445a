// Reads a conversation in order, from either end.
CREATE INDEX kgstore_turn_place IF NOT EXISTS
FOR (turn:Turn) ON (turn.conversation, turn.place)
