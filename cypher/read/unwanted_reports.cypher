// Whether the view's partition still holds a report that it no longer wants.
// $conversations: the keys of the view's conversations
// $key: the partition's key
MATCH (partition:Partition {kg_id: $key}) USING INDEX SEEK partition:Partition(kg_id)
WHERE all(conversation IN partition.conversations WHERE conversation IN $conversations)
WITH partition, partition.reports AS wanted
WHERE any(key IN [(partition)-[:USES]->(report:Report) | report.kg_id] WHERE NOT key IN wanted)
RETURN true AS found
