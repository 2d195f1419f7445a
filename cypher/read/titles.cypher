// The ids and titles of some conversations.
// $conversations: the keys of those of the view's conversations that are wanted
MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE conversation.kg_id IN $conversations
WITH conversation ORDER BY conversation.id
RETURN collect([conversation.kg_id, conversation.id, conversation.title]) AS conversations
