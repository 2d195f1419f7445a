// The assertions that some turn makes as a decision or an action item, with the places of their turns.
// $conversations: the keys of the view's conversations
// $readers: the keys of its readers, one of whom must have a grant. Null for the owner
// $kinds: `decision`, `action` or both
MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE conversation.kg_id IN $conversations AND conversation.enriched > 0 AND ($readers IS NULL OR EXISTS {
  MATCH (reader:Reader) USING INDEX SEEK reader:Reader(kg_id)
  WHERE reader.kg_id IN $readers AND (reader)-[:MAY_READ]->(conversation)
})
MATCH ()-[assertion:ASSERTS]->() USING INDEX SEEK assertion:ASSERTS(conversation)
WHERE assertion.conversation = conversation.kg_id AND any(kind IN assertion.kinds WHERE kind IN $kinds)
RETURN assertion {
  key: assertion.kg_id, .conversation, .relation,
  .docs, .subjects, .values, .speakers, .speaker_ids, .said_at, .tenses, .periods, .ended,
  .by, .kinds, .statements, .quotes,
  deleted: [doc IN assertion.docs WHERE NOT EXISTS { MATCH (turn:Turn {kg_id: doc}) USING INDEX SEEK turn:Turn(kg_id) }]
} AS assertion, COLLECT {
  UNWIND assertion.docs AS doc
  OPTIONAL MATCH (turn:Turn {kg_id: doc}) USING INDEX SEEK turn:Turn(kg_id)
  RETURN turn.place
} AS places
