// A partition's revision, and whether it still holds a report that it no longer wants.
// $key: the partition's key
MATCH (partition:Partition {kg_id: $key}) USING INDEX SEEK partition:Partition(kg_id)
WITH partition, partition.reports AS wanted
RETURN partition.revision AS revision,
       any(key IN [(partition)-[:USES]->(report:Report) | report.kg_id] WHERE NOT key IN wanted) AS unwanted
