// Removes conversations that have no turns left, with their grants and the readers that had no other grant.
// $keys: the conversations' keys
MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE conversation.kg_id IN $keys
OPTIONAL MATCH (reader:Reader)-[:MAY_READ|REVOKED]->(conversation)
WHERE 'kg_id' IN keys(reader)
DETACH DELETE conversation
WITH DISTINCT reader
WHERE reader IS NOT NULL AND NOT EXISTS { (reader)-[:MAY_READ|REVOKED]->(:Conversation) }
DETACH DELETE reader
