// The conversations in which a language model's assertions have replaced the rules', and whether in every turn.
// $conversations: the keys of the view's conversations
MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE conversation.kg_id IN $conversations AND conversation.enriched > 0
RETURN conversation.kg_id AS key, conversation.enriched = conversation.turns AS is_whole
