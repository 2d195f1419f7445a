// Creates or updates a view's partition, and joins it to any of its reports that exist already.
// $key: the partition's key
// $properties: the properties to set, among them the keys of its `reports`
// $added: the keys of the conversations that it did not hold
MERGE (partition:Partition {kg_id: $key})
SET partition += $properties
WITH partition
CALL (partition) {
  MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
  WHERE conversation.kg_id IN $added
  CREATE (partition)-[:DERIVED_FROM]->(conversation)
}
CALL (partition) {
  MATCH (report:Report) USING INDEX SEEK report:Report(kg_id)
  WHERE report.kg_id IN $properties.reports
  MERGE (partition)-[:USES]->(report)
}
