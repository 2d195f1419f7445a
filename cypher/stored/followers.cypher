// The turns that follow some others. A turn can be told what it follows before that one is stored.
// $keys: the keys of those others
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(follows) WHERE turn.follows IN $keys
RETURN collect(turn.kg_id) AS keys
