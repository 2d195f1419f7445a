// The turns that follow some given turns. A turn's `follows` may name a turn that is not stored yet.
// $keys: the keys of the given turns
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(follows) WHERE turn.follows IN $keys
RETURN collect(turn.kg_id) AS keys
