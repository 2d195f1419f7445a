// Turns, by key.
// $conversations: the keys of the view's conversations
// $until: the last day that counts, as YYYY-MM-DD, or null
// $keys: their keys
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id)
WHERE turn.kg_id IN $keys AND turn.conversation IN $conversations AND ($until IS NULL OR date(turn.at) <= date($until))
RETURN collect([turn.kg_id, turn.conversation, turn.id, turn.speaker, toString(turn.at), turn.text]) AS turns
