// The conversations in which a language model's assertions have replaced the rules', and whether in every turn.
// An assistant's turns do not count: no model reads them, and they hold no decision or promise.
// $conversations: the keys of the view's conversations
MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE conversation.kg_id IN $conversations AND conversation.enriched > 0
RETURN conversation.kg_id AS key, CASE WHEN conversation.enriched = conversation.turns THEN true ELSE
  conversation.turns - conversation.enriched = COUNT {
    MATCH (turn:Turn) USING INDEX SEEK turn:Turn(conversation, place)
    WHERE turn.conversation = conversation.kg_id AND turn.place > '' AND turn.role = 'assistant'
  }
END AS is_whole
