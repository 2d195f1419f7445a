// The speakers and mentions of the turns of some conversations, in order, with a row for each conversation.
// $conversations: the keys of the view's conversations
// $readers: the keys of its readers, one of whom must have a grant. Null for the owner
// $wanted: the keys of the conversations to read
UNWIND $wanted AS key
WITH key WHERE key IN $conversations
MATCH (conversation:Conversation {kg_id: key}) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE $readers IS NULL OR EXISTS {
  MATCH (reader:Reader) USING INDEX SEEK reader:Reader(kg_id)
  WHERE reader.kg_id IN $readers AND (reader)-[:MAY_READ]->(conversation)
}
RETURN key AS conversation, COLLECT {
  MATCH (turn:Turn) USING INDEX SEEK turn:Turn(conversation, place)
  WHERE turn.conversation = key AND turn.place IS NOT NULL
  MATCH (turn)-[mention:MENTIONS]->() WHERE 'kg_id' IN keys(mention)
  WITH turn, mention ORDER BY turn.place, mention.number
  RETURN {turn: turn.id, speaker: turn.speaker, at: toString(turn.at), wording: mention.wording, kind: mention.kind}
} AS items
