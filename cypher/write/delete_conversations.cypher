// Removes conversations that have no turns left, with their grants and the readers that had no other.
// $keys: their keys
MATCH (conversation:Conversation)
WHERE conversation.kg_id IN $keys
OPTIONAL MATCH (reader:Reader)-[:MAY_READ|REVOKED]->(conversation)
WHERE reader.kg_id IS NOT NULL
DETACH DELETE conversation
WITH DISTINCT reader
WHERE reader IS NOT NULL AND NOT EXISTS { (reader)-[:MAY_READ|REVOKED]->(:Conversation) }
DETACH DELETE reader
