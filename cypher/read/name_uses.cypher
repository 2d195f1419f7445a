// Some turns, each with its speaker, the speakers of its neighbours, and its conversation's revision.
// $conversations: the keys of the view's conversations
// $readers: the keys of its readers, one of whom must have a grant. Null for the owner
// $keys: the turns' keys
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id)
WHERE turn.kg_id IN $keys AND turn.conversation IN $conversations
MATCH (conversation:Conversation {kg_id: turn.conversation}) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE $readers IS NULL OR EXISTS {
  MATCH (reader:Reader) USING INDEX SEEK reader:Reader(kg_id)
  WHERE reader.kg_id IN $readers AND (reader)-[:MAY_READ]->(conversation)
}
WITH turn, conversation, COLLECT {
  MATCH (before:Turn {kg_id: turn.follows}) USING INDEX SEEK before:Turn(kg_id)
  RETURN [before.speaker, before.speaker_id, toString(before.at)] AS neighbour
  UNION
  MATCH (after:Turn {follows: turn.kg_id}) USING INDEX SEEK after:Turn(follows)
  RETURN [after.speaker, after.speaker_id, toString(after.at)] AS neighbour
} AS beside
RETURN collect([
  turn.kg_id, turn.text, [[turn.speaker, turn.speaker_id, toString(turn.at)]] + beside, conversation.revision
]) AS turns
