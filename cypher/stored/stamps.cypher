// The checksums of some conversations, stored as `stamp`, and the fields that a checksum is made from.
// $keys: the conversations' keys
UNWIND $keys AS key
MATCH (conversation:Conversation {kg_id: key}) USING INDEX SEEK conversation:Conversation(kg_id)
RETURN collect([
  key, coalesce(conversation.stamp, 0),
  conversation.id, conversation.revision, conversation.title, conversation.derived_by,
  COLLECT {
    MATCH (reader)-[:MAY_READ]->(conversation) WHERE 'kg_id' IN keys(reader)
    RETURN reader.name ORDER BY reader.name
  }
]) AS conversations
