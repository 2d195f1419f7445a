// Finds the conversations whose node, turns and blocks disagree, because somebody has deleted nodes.
// $keys: the conversations' keys
UNWIND $keys AS key
OPTIONAL MATCH (conversation:Conversation {kg_id: key}) USING INDEX SEEK conversation:Conversation(kg_id)
WITH key, coalesce(conversation.turns, 0) AS recorded,
     COUNT {
       MATCH (turn:Turn) USING INDEX SEEK turn:Turn(conversation, place)
       WHERE turn.conversation = key AND turn.place IS NOT NULL
     } AS turns,
     COLLECT {
       MATCH (block:Sketches) USING INDEX SEEK block:Sketches(kg_id) WHERE block.kg_id STARTS WITH key
       RETURN sum(block.turns)
     }[0] AS indexed
WHERE recorded <> turns OR indexed <> turns
RETURN key
