// The keys of a space's markers, and how many of some conversations are still stored.
// $space: the space's key, with which all its keys begin
// $keys: the conversations' keys
RETURN COLLECT {
  MATCH (marker:Forgotten) USING INDEX SEEK marker:Forgotten(kg_id) WHERE marker.kg_id STARTS WITH $space
  RETURN marker.kg_id ORDER BY marker.kg_id
} AS markers, COUNT {
  MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id) WHERE conversation.kg_id IN $keys
} AS stored
