// The keys and revisions of some conversations. A conversation that is no longer stored is left out.
// $keys: the conversations' keys
MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id) WHERE conversation.kg_id IN $keys
RETURN collect([conversation.kg_id, conversation.revision]) AS revisions
