// Removes turns.
// $keys: their keys
UNWIND $keys AS key
MATCH (turn:Turn {kg_id: key})
DETACH DELETE turn
