// The assertions of some turns.
// $conversations: the keys of the view's conversations
// $keys: the turns' keys
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id) WHERE turn.kg_id IN $keys
UNWIND turn.asserts AS key
WITH DISTINCT key
MATCH ()-[assertion:ASSERTS {kg_id: key}]->() USING INDEX SEEK assertion:ASSERTS(kg_id)
WHERE assertion.conversation IN $conversations
RETURN assertion {
  key: assertion.kg_id, .conversation, .relation,
  .docs, .subjects, .values, .speakers, .speaker_ids, .said_at, .tenses, .periods, .ended
} AS assertion
ORDER BY key
