// Whether any of some turns is stored.
// $keys: the turns' keys
RETURN EXISTS { MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id) WHERE turn.kg_id IN $keys } AS found
