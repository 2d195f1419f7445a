// The derivation hashes and the places of some turns.
// $keys: the turns' keys
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id) WHERE turn.kg_id IN $keys
RETURN turn.kg_id AS key, turn.derivation AS derivation, turn.place AS place
