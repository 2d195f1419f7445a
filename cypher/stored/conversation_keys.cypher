// The key of every conversation of a space.
// $space: the space's key, with which all its keys begin
MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE conversation.kg_id STARTS WITH $space
RETURN conversation.kg_id AS key
ORDER BY key
