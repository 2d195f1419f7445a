// Unlinks the reports that a partition no longer wants, and removes any that no other partition uses.
// $partition: the partition's key
MATCH (partition:Partition {kg_id: $partition}) USING INDEX SEEK partition:Partition(kg_id)
WITH partition, partition.reports AS wanted
UNWIND [(partition)-[use:USES]->(:Report) | use] AS use
WITH use, endNode(use) AS report, wanted
WHERE report.kg_id IS NOT NULL AND NOT report.kg_id IN wanted
DELETE use
WITH report
WHERE none(key IN [(other:Partition)-[:USES]->(report) | other.kg_id] WHERE key IS NOT NULL)
DETACH DELETE report
