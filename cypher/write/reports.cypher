// Stores reports, unless the partition that wanted them has been removed or no longer wants them.
// $partition: the partition's key
// $rows: maps of a report's `properties`, among them the keys of its `conversations`, and the keys of
//        the nodes that it is `about`
MATCH (partition:Partition {kg_id: $partition}) USING INDEX SEEK partition:Partition(kg_id)
WITH partition, partition.reports AS wanted
UNWIND [row IN $rows WHERE row.properties.kg_id IN wanted] AS row
MERGE (report:Report {kg_id: row.properties.kg_id})
MERGE (partition)-[:USES]->(report)
WITH report, row
CALL (report, row) {
  WITH report, row WHERE report.space IS NULL  // Else another build has stored it.
  SET report = row.properties
  WITH report, row.properties.conversations AS conversations, row.about AS about
  CALL (report, conversations) {
    MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
    WHERE conversation.kg_id IN conversations
    CREATE (report)-[:DERIVED_FROM]->(conversation)
  }
  CALL (report, about) {
    MATCH (named:Named) USING INDEX SEEK named:Named(kg_id) WHERE named.kg_id IN about
    // An edge with no kg_id is somebody else's, and would keep the name after its last assertion.
    CREATE (report)-[:ABOUT {kg_id: report.kg_id}]->(named)
  }
}
RETURN count(report) AS reports
