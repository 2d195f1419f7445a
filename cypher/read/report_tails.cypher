// The last turns of each conversation, the latest first: their keys, and what revisions are made of.
// $conversations: the keys of the view's conversations
// $limit: how many turns of each conversation
UNWIND $conversations AS conversation
CALL (conversation) {
  MATCH (turn:Turn) USING INDEX SEEK turn:Turn(conversation, place)
  WHERE turn.conversation = conversation AND turn.place IS NOT NULL
  WITH turn ORDER BY turn.conversation DESC, turn.place DESC LIMIT $limit
  RETURN collect([turn.kg_id, turn.id, turn.derivation, turn.place]) AS turns
}
RETURN conversation, turns
