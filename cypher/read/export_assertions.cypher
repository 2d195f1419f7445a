// The assertions of some conversations in the order they were first made, with a row for each conversation.
// $conversations: the keys of the view's conversations
// $readers: the keys of its readers, one of whom must have a grant. Null for the owner
// $wanted: the keys of the conversations to read
UNWIND $wanted AS key
WITH key WHERE key IN $conversations
MATCH (conversation:Conversation {kg_id: key}) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE $readers IS NULL OR EXISTS {
  MATCH (reader:Reader) USING INDEX SEEK reader:Reader(kg_id)
  WHERE reader.kg_id IN $readers AND (reader)-[:MAY_READ]->(conversation)
}
RETURN key AS conversation, COLLECT {
  MATCH ()-[assertion:ASSERTS]->() USING INDEX SEEK assertion:ASSERTS(conversation)
  WHERE assertion.conversation = key
  WITH assertion, COLLECT {
    UNWIND assertion.docs AS doc
    MATCH (turn:Turn {kg_id: doc}) USING INDEX SEEK turn:Turn(kg_id)
    WITH turn ORDER BY turn.place
    RETURN turn {.id, .place}
  } AS turns
  ORDER BY turns[0].place, assertion.kg_id
  RETURN assertion {
    key: assertion.kg_id, .conversation, .relation, turns: [turn IN turns | turn.id],
    .docs, .subjects, .values, .speakers, .speaker_ids, .said_at, .tenses, .periods, .ended,
    .by, .kinds, .statements, .quotes,
    deleted: [doc IN assertion.docs WHERE NOT EXISTS { MATCH (turn:Turn {kg_id: doc}) USING INDEX SEEK turn:Turn(kg_id) }]
  }
} AS items
