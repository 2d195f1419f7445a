// How many of some turns are still stored as they were read.
// $keys: the turns' keys
// $derivations: the hash that each turn had, of its content and its context
UNWIND range(0, size($keys) - 1) AS position
MATCH (turn:Turn {kg_id: $keys[position]}) USING INDEX SEEK turn:Turn(kg_id)
WHERE turn.derivation = $derivations[position]
RETURN count(turn) AS turns
