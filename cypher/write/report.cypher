// Stores a report, unless the partition that wanted it has been removed or no longer wants it.
// $partition: the partition's key
// $report: the report's properties, among them the keys of its `conversations`
// $about: the keys of its members' nodes
MATCH (partition:Partition {kg_id: $partition})
WHERE $report.kg_id IN partition.reports
MERGE (report:Report {kg_id: $report.kg_id})
ON CREATE SET report = $report
MERGE (partition)-[:USES]->(report)
WITH report
CALL (report) {
  MATCH (conversation:Conversation) WHERE conversation.kg_id IN $report.conversations
  MERGE (report)-[:DERIVED_FROM]->(conversation)
}
CALL (report) {
  MATCH (named:Named) WHERE named.kg_id IN $about
  // An edge with no kg_id is somebody else's, and would keep the name after its last assertion.
  MERGE (report)-[:ABOUT {kg_id: report.kg_id}]->(named)
}
RETURN report.kg_id AS key
