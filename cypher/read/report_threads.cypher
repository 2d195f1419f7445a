// The keys of the last turns of some threads, each with its conversation's key.
// $conversations: the keys of the view's conversations
// $threads: pairs of a conversation's key and a thread's id
// $limit: how many turns of each thread
UNWIND [pair IN $threads WHERE pair[0] IN $conversations] AS pair
WITH pair[0] AS conversation, pair[1] AS thread
CALL (conversation, thread) {
  MATCH (turn:Turn) USING INDEX SEEK turn:Turn(conversation, thread, place)
  WHERE turn.conversation = conversation AND turn.thread = thread AND turn.place IS NOT NULL
  RETURN turn ORDER BY turn.conversation DESC, turn.thread DESC, turn.place DESC LIMIT $limit
}
RETURN collect([turn.kg_id, conversation]) AS turns
