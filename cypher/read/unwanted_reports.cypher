// Whether the view's partition still holds a report that it no longer wants.
// $conversations: the keys of the view's conversations
// $key: the partition's key
MATCH (partition:Partition {kg_id: $key})
WHERE all(conversation IN partition.conversations WHERE conversation IN $conversations)
WITH partition, partition.reports AS wanted
WHERE EXISTS { (partition)-[:USES]->(report:Report) WHERE NOT report.kg_id IN wanted }
RETURN true AS found
