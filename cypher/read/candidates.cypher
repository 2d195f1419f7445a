// What ranking needs of some turns, and of the two either side of each of the first few.
// $conversations: the keys of the view's conversations
// $until: the last day that counts, as YYYY-MM-DD, or null
// $keys: the turns' keys
// $around: the keys of those whose neighbours are wanted
// $terms: the question's terms
// $embedder: the hash of the model whose vectors may be compared
// $characters: how much of a turn's text to return
CALL () {
  MATCH (turn:Turn) WHERE turn.kg_id IN $keys
  RETURN turn
  UNION
  MATCH (centre:Turn) WHERE centre.kg_id IN $around
  MATCH (before:Turn {kg_id: centre.follows})
  MATCH (turn:Turn) WHERE turn.kg_id IN [before.kg_id, before.follows]
  RETURN turn
  UNION
  MATCH (after:Turn) WHERE after.follows IN $around
  OPTIONAL MATCH (later:Turn {follows: after.kg_id})
  UNWIND [after, later] AS turn
  RETURN turn
}
WITH turn
WHERE turn.conversation IN $conversations AND ($until IS NULL OR date(turn.at) <= date($until))
RETURN turn.kg_id AS key, turn.conversation AS conversation, turn.speaker AS speaker,
       turn.speaker_id AS speaker_id, toString(turn.at) AS at, left(turn.text, $characters) AS text,
       turn.follows AS follows, turn.sitting AS sitting, turn.length AS length,
       [term IN split(turn.terms, ' ') WHERE term IN $terms] AS matched,
       CASE WHEN turn.embedder = $embedder THEN turn.vectors END AS vectors
ORDER BY key
