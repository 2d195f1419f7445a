// The ids, sizes and speakers of the view's conversations.
// $conversations: the keys of the view's conversations
MATCH (conversation:Conversation)
WHERE conversation.kg_id IN $conversations
RETURN conversation.kg_id AS key, conversation.id AS id, conversation.length AS length,
       conversation.speakers AS speakers, conversation.speaker_ids AS speaker_ids,
       conversation.speaker_turns AS speaker_turns
