// The ids of the turns of some conversations.
// $conversations: the conversations' keys
UNWIND $conversations AS conversation
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(conversation, place)
WHERE turn.conversation = conversation AND turn.place IS NOT NULL
RETURN turn.kg_id AS key, turn.space AS space, turn.id AS id
