// Replaces a view's partition, and claims those of its reports that exist already.
// $partition: its properties, among them the keys of its `conversations` and its `reports`
MERGE (partition:Partition {kg_id: $partition.kg_id})
SET partition = $partition
FOREACH (old IN [(partition)-[edge:DERIVED_FROM]->(:Conversation) | edge] | DELETE old)
WITH partition
CALL (partition) {
  MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
  WHERE conversation.kg_id IN $partition.conversations
  CREATE (partition)-[:DERIVED_FROM]->(conversation)
}
CALL (partition) {
  MATCH (report:Report) USING INDEX SEEK report:Report(kg_id)
  WHERE report.kg_id IN $partition.reports
  MERGE (partition)-[:USES]->(report)
}
