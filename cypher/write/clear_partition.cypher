// Empties a partition that is to be written anew. It keeps its reports.
// $key: the partition's key
MATCH (partition:Partition {kg_id: $key}) USING INDEX SEEK partition:Partition(kg_id)
SET partition = {kg_id: $key}
FOREACH (old IN [(partition)-[edge:DERIVED_FROM]->(:Conversation) | edge] | DELETE old)
