// Some turns of any space, with all that their index records are made from.
// $keys: the turns' keys
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id) WHERE turn.kg_id IN $keys
RETURN turn.kg_id AS key, turn.speaker AS speaker, turn.speaker_id AS speaker_id, toString(turn.at) AS at,
       turn.text AS text, turn.sketch AS record, turn.vector AS vector, turn.word_signs AS word_signs,
       CASE WHEN turn.passages IS NULL THEN [turn.terms] ELSE COLLECT {
         MATCH (passage:Passage) USING INDEX SEEK passage:Passage(kg_id) WHERE passage.kg_id STARTS WITH turn.kg_id
         RETURN passage.terms ORDER BY passage.kg_id
       } END AS terms,
       turn.space AS space, turn.asserts AS asserts,
       COLLECT {
         MATCH (turn)-[mention:MENTIONS]->() WHERE 'kg_id' IN keys(mention)
         RETURN [mention.wording, mention.kind, mention.times] ORDER BY mention.number
       } AS mentions
