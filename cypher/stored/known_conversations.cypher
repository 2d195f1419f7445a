// The key of every conversation that a space has any node of, whether or not its own node is still there.
// $space: the space's key, with which all its keys begin
MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE conversation.kg_id STARTS WITH $space
RETURN conversation.kg_id AS key
UNION
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(conversation, place)
WHERE turn.conversation STARTS WITH $space AND turn.place IS NOT NULL
RETURN turn.conversation AS key
UNION
MATCH (block:Sketches) USING INDEX SEEK block:Sketches(kg_id) WHERE block.kg_id STARTS WITH $space
RETURN left(block.kg_id, 2 * size($space)) AS key
