// How many turns of each of the view's conversations pass the filter.
// $conversations: the keys of the view's conversations
// $filter: the days (`since`, `until`) and the `speakers` that count
MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE conversation.kg_id IN $conversations
RETURN collect([conversation.kg_id, COUNT {
  MATCH (turn:Turn) USING INDEX SEEK turn:Turn(conversation, place)
  WHERE turn.conversation = conversation.kg_id AND turn.place IS NOT NULL
    AND $filter.since <= coalesce(left(toString(turn.at), 10), '') <= $filter.until
    AND coalesce(turn.speaker IN $filter.speakers, true)
}]) AS sizes
