// The AI-chat accounts that a space's conversations were exported from, with their speakers.
// $space: the space's key, with which all its keys begin
MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE conversation.kg_id STARTS WITH $space AND conversation.account IS NOT NULL
RETURN DISTINCT conversation.account AS account, conversation.account_holder AS holder
