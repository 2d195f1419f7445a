// The ids and titles of some conversations.
// $conversations: the keys of those of the view's conversations that are wanted
// $readers: the keys of its readers, one of whom must have a grant. Null for the owner
MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE conversation.kg_id IN $conversations AND ($readers IS NULL OR EXISTS {
  MATCH (reader:Reader) USING INDEX SEEK reader:Reader(kg_id)
  WHERE reader.kg_id IN $readers AND (reader)-[:MAY_READ]->(conversation)
})
WITH conversation ORDER BY conversation.id
RETURN collect([conversation.kg_id, conversation.id, conversation.title]) AS conversations
