// Whether any of some turns is stored.
// $keys: the turns' keys
RETURN EXISTS { MATCH (turn:Turn) WHERE turn.kg_id IN $keys } AS found
