// Removes partitions, and the reports that no other uses. That includes every report derived from
// $conversations, for a report is always used by some partition, and only by those that hold its sources.
// $conversations: the keys of conversations that have lost a turn: every partition that holds one goes
// $partitions: the keys of any other partitions that go
CALL () {
  MATCH (conversation:Conversation)<-[:DERIVED_FROM]-(partition:Partition)
  WHERE conversation.kg_id IN $conversations AND partition.kg_id IS NOT NULL
  RETURN partition
  UNION
  MATCH (partition:Partition) WHERE partition.kg_id IN $partitions
  RETURN partition
}
OPTIONAL MATCH (partition)-[:USES]->(report:Report)
WHERE report.kg_id IS NOT NULL
WITH collect(DISTINCT partition) AS partitions, collect(DISTINCT report) AS reports
FOREACH (partition IN partitions | DETACH DELETE partition)
WITH reports
UNWIND reports AS report
WITH report
WHERE NOT EXISTS { (other:Partition)-[:USES]->(report) WHERE other.kg_id IS NOT NULL }
DETACH DELETE report
