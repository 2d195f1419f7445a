// Turns, by key.
// $conversations: the keys of the view's conversations
// $until: the last day that counts, as YYYY-MM-DD, or null
// $keys: their keys
MATCH (turn:Turn)
WHERE turn.kg_id IN $keys AND turn.conversation IN $conversations AND ($until IS NULL OR date(turn.at) <= date($until))
RETURN turn.kg_id AS key, turn.conversation AS conversation, turn.id AS id, turn.speaker AS speaker,
       turn.speaker_id AS speaker_id, toString(turn.at) AS at, turn.text AS text
