// Removes turns.
// $keys: the turns' keys
UNWIND $keys AS key
MATCH (turn:Turn {kg_id: key}) USING INDEX SEEK turn:Turn(kg_id)
DETACH DELETE turn
