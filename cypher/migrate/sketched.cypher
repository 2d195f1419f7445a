// The next turns of the whole database, by key, with all that their sketches are drawn from.
// $after: the key of the last one that is done
// $limit: how many at most
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id) WHERE turn.kg_id > $after
WITH turn ORDER BY turn.kg_id LIMIT $limit
RETURN turn.kg_id AS key, turn.speaker AS speaker, turn.speaker_id AS speaker_id, toString(turn.at) AS at,
       turn.text AS text, turn.sketch AS sketch, size(turn.vector) AS dimensions,
       CASE WHEN turn.passages IS NULL THEN [turn.terms] ELSE COLLECT {
         MATCH (passage:Passage) USING INDEX SEEK passage:Passage(kg_id) WHERE passage.kg_id STARTS WITH turn.kg_id
         RETURN passage.terms ORDER BY passage.kg_id
       } END AS terms,
       turn.asserts AS asserts,
       COLLECT {
         MATCH (turn)-[mention:MENTIONS]->() WHERE 'kg_id' IN keys(mention)
         RETURN [mention.wording, mention.kind, mention.times] ORDER BY mention.number
       } AS mentions
