// Removes the record of a space that has no conversation left.
// $space: the space's key, with which all its keys begin
MATCH (space:Space {kg_id: $space}) USING INDEX SEEK space:Space(kg_id)
WHERE NOT EXISTS {
  MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
  WHERE conversation.kg_id STARTS WITH $space
}
DETACH DELETE space
