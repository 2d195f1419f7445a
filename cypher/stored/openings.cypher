// The conversations with no id of their own that were first stored with a given content.
// $openings: the keys made from the hashes of those contents
MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_opening)
WHERE conversation.kg_opening IN $openings
RETURN conversation.kg_opening AS opening, collect([conversation.id, conversation.turns]) AS conversations
