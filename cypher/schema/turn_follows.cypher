// Finds the turns that come next.
CREATE INDEX kgstore_turn_follows IF NOT EXISTS
FOR (turn:Turn) ON (turn.follows)
