// The next turns of the whole database, by key.
// $after: the key of the last one that has been migrated
// $limit: how many at most
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id) WHERE turn.kg_id > $after
WITH turn ORDER BY turn.kg_id LIMIT $limit
RETURN turn.kg_id AS key, turn.space AS space, turn.id AS id, turn.speaker AS speaker, toString(turn.at) AS at,
       turn.fingerprint AS fingerprint, elementId(turn) AS node,
       // Format 1 stored no passages, and did not record which rules derived a conversation.
       turn.passages IS NULL AND EXISTS {
         MATCH (conversation:Conversation {kg_id: turn.conversation}) USING INDEX SEEK conversation:Conversation(kg_id)
         WHERE conversation.derived_by IS NULL
       } AS is_of_format_1
