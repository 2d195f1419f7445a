// Where some turns stand in their conversations, as text to sort by.
// $conversations: the keys of the view's conversations
// $keys: the turns' keys
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id)
WHERE turn.kg_id IN $keys AND turn.conversation IN $conversations
RETURN turn.kg_id AS key, turn.place AS place
