// The key of the turn that a new one would follow: the last reply of its thread, or else the thread's root.
// $conversation: the conversation's key
// $thread: the thread's id, or null for the turns outside threads, which include each thread's first turn
// $root: the key that the thread's root would have
// $place: no later turn counts
RETURN coalesce(
  head(COLLECT {
    MATCH (turn:Turn) USING INDEX SEEK turn:Turn(conversation, thread, place)
    WHERE turn.conversation = $conversation AND turn.thread = $thread AND turn.place <= $place AND turn.id <> $thread
    RETURN turn.kg_id ORDER BY turn.conversation DESC, turn.thread DESC, turn.place DESC LIMIT 1
  }),
  head(COLLECT {
    MATCH (turn:Turn {kg_id: $root}) USING INDEX SEEK turn:Turn(kg_id) WHERE properties(turn).place <= $place
    RETURN turn.kg_id
  }),
  CASE WHEN $thread IS NULL THEN head(COLLECT {
    MATCH (turn:Turn) USING INDEX SEEK turn:Turn(conversation, place)
    WHERE turn.conversation = $conversation AND turn.place <= $place AND coalesce(turn.thread, turn.id) = turn.id
    RETURN turn.kg_id ORDER BY turn.conversation DESC, turn.place DESC LIMIT 1
  }) END
) AS key
