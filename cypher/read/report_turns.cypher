// Every turn of the view, a conversation a row: what communities and reports are made from.
// $conversations: the keys of the view's conversations
// $characters: how much of a long turn to read
UNWIND $conversations AS conversation
CALL (conversation) {
  MATCH (turn:Turn) USING INDEX SEEK turn:Turn(conversation, place)
  WHERE turn.conversation = conversation AND turn.place IS NOT NULL
  WITH turn ORDER BY turn.conversation, turn.place
  RETURN collect([
    turn.kg_id, turn.derivation, turn.id, turn.speaker, toString(turn.at),
    left(turn.text, $characters), left(turn.terms, $characters), turn.follows, turn.sitting
  ]) AS turns
}
RETURN conversation, turns
