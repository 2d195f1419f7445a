// The assertions of some conversations in the order they were first made, a conversation a row.
// $conversations: the keys of the view's conversations
// $wanted: the keys of those to read
UNWIND $wanted AS conversation
WITH conversation WHERE conversation IN $conversations
RETURN conversation, COLLECT {
  MATCH ()-[assertion:ASSERTS]->() USING INDEX SEEK assertion:ASSERTS(conversation)
  WHERE assertion.conversation = conversation
  WITH assertion, COLLECT {
    UNWIND assertion.docs AS doc
    MATCH (turn:Turn {kg_id: doc}) USING INDEX SEEK turn:Turn(kg_id)
    WITH turn ORDER BY turn.place
    RETURN turn {.id, .place}
  } AS turns
  ORDER BY turns[0].place, assertion.kg_id
  RETURN assertion {
    key: assertion.kg_id, .conversation, .relation, turns: [turn IN turns | turn.id],
    .docs, .subjects, .values, .speakers, .speaker_ids, .said_at, .tenses, .periods, .ended
  }
} AS items
