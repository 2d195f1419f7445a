// The next turns of the whole database, by key.
// $after: the key of the last one that is done
// $limit: how many at most
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id) WHERE turn.kg_id > $after
WITH turn ORDER BY turn.kg_id LIMIT $limit
RETURN turn.kg_id AS key, turn.space AS space, turn.id AS id, turn.speaker AS speaker, toString(turn.at) AS at,
       turn.fingerprint AS fingerprint, elementId(turn) AS node
