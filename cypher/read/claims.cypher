// Some assertions that may set or end a value, the latest first, with the places of their turns.
// $conversations: the keys of the view's conversations
// $readers: the keys of its readers, one of whom must have a grant. Null for the owner
// $keys: the assertions' keys
UNWIND $keys AS candidate
MATCH ()-[assertion:ASSERTS {kg_id: candidate}]->() USING INDEX SEEK assertion:ASSERTS(kg_id)
WHERE assertion.conversation IN $conversations
MATCH (conversation:Conversation {kg_id: assertion.conversation}) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE $readers IS NULL OR EXISTS {
  MATCH (reader:Reader) USING INDEX SEEK reader:Reader(kg_id)
  WHERE reader.kg_id IN $readers AND (reader)-[:MAY_READ]->(conversation)
}
WITH assertion, COLLECT {
  UNWIND assertion.docs AS doc
  OPTIONAL MATCH (turn:Turn {kg_id: doc}) USING INDEX SEEK turn:Turn(kg_id)
  RETURN turn.place
} AS places
// A place sorts as its instant does. `said_at` is by each speaker's own clock.
ORDER BY places[-1] DESC, assertion.kg_id
RETURN assertion {
  key: assertion.kg_id, .conversation, .relation,
  .docs, .subjects, .values, .speakers, .speaker_ids, .said_at, .tenses, .periods, .ended,
  .by, .kinds, .statements, .quotes,
  deleted: [doc IN assertion.docs WHERE NOT EXISTS { MATCH (turn:Turn {kg_id: doc}) USING INDEX SEEK turn:Turn(kg_id) }]
} AS assertion, places
