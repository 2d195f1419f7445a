// Removes partitions, and the reports that no other partition uses. No report derived from the conversations
// is left, since a report is always used by some partition, and only by partitions that hold its sources.
// $conversations: the keys of conversations that have lost a turn: every partition that holds one goes
// $partitions: the keys of any other partitions that go
CALL () {
  MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
  WHERE conversation.kg_id IN $conversations
  UNWIND [(conversation)<-[:DERIVED_FROM]-(holder:Partition) | holder.kg_id] AS key
  MATCH (partition:Partition {kg_id: key}) USING INDEX SEEK partition:Partition(kg_id)
  RETURN partition
  UNION
  MATCH (partition:Partition) USING INDEX SEEK partition:Partition(kg_id)
  WHERE partition.kg_id IN $partitions
  RETURN partition
}
OPTIONAL MATCH (partition)-[:USES]->(report:Report)
WHERE 'kg_id' IN keys(report)
WITH collect(DISTINCT partition) AS partitions, collect(DISTINCT report) AS reports
FOREACH (partition IN partitions | DETACH DELETE partition)
WITH reports
UNWIND reports AS report
WITH report
WHERE none(key IN [(other:Partition)-[:USES]->(report) | other.kg_id] WHERE key IS NOT NULL)
DETACH DELETE report
