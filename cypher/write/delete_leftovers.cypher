// Removes the passages, readers and reports that nothing owns any more. Returns what else must be checked:
// the partitions that have lost a conversation, every name, and the bucket checksums.
// $space: the space's key, with which all its keys begin
CALL () {
  CALL () {
    MATCH (node:Passage) USING INDEX SEEK node:Passage(kg_id) WHERE node.kg_id STARTS WITH $space
    WITH node, left(node.kg_id, 2 * size($space)) AS key
    WHERE NOT EXISTS { MATCH (turn:Turn {kg_id: key}) USING INDEX SEEK turn:Turn(kg_id) }
    RETURN node
    UNION
    MATCH (node:Reader) USING INDEX SEEK node:Reader(kg_id)
    WHERE node.kg_id STARTS WITH $space AND NOT EXISTS { (node)--() }
    RETURN node
    UNION
    MATCH (node:Report) USING INDEX SEEK node:Report(kg_id) WHERE node.kg_id STARTS WITH $space
    WITH node WHERE none(key IN [(partition)-[:USES]->(node) | partition.kg_id] WHERE key IS NOT NULL)
    RETURN node
  }
  DETACH DELETE node
}
RETURN COLLECT {
  MATCH (partition:Partition) USING INDEX SEEK partition:Partition(kg_id)
  WHERE partition.kg_id STARTS WITH $space
    AND size(partition.conversations) > COUNT { (partition)-[:DERIVED_FROM]->() }
  RETURN partition.kg_id
} AS partitions, COLLECT {
  MATCH (named:Named) USING INDEX SEEK named:Named(kg_id) WHERE named.kg_id STARTS WITH $space
  RETURN named.kg_id
} AS names, COLLECT {
  MATCH (tally:Tally) USING INDEX SEEK tally:Tally(kg_id) WHERE tally.kg_id STARTS WITH $space
  RETURN [tally.kg_id, tally.sum]
} AS tallies
