// Each assertion of a conversation that cites a turn which is no longer there, with that turn's key.
// $conversation: the conversation's key
MATCH ()-[assertion:ASSERTS]->() USING INDEX SEEK assertion:ASSERTS(conversation)
WHERE assertion.conversation = $conversation AND 'kg_id' IN keys(assertion)
UNWIND assertion.docs AS doc
WITH assertion, doc
WHERE NOT EXISTS { MATCH (turn:Turn {kg_id: doc}) USING INDEX SEEK turn:Turn(kg_id) }
RETURN assertion.kg_id AS edge, doc AS turn
