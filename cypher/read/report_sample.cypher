// The conversations and the places of a random share of the turns. Keys are hashes, so the low ones will do.
// $conversations: the keys of the view's conversations
// $filter: the days (`since`, `until`) and the `speakers` that count
// $below: the key under which that share lies
UNWIND $conversations AS conversation
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(conversation, place)
WHERE turn.conversation = conversation AND turn.place IS NOT NULL AND turn.kg_id < $below
  AND $filter.since <= coalesce(left(toString(turn.at), 10), '') <= $filter.until
  AND coalesce(turn.speaker IN $filter.speakers, true)
RETURN collect([conversation, turn.place]) AS places
