// Removes what outlives a space's conversations: markers, and nodes that only others' edges kept.
// $space: the space's key, with which all its keys begin
CALL () {
  MATCH (node:Forgotten) WHERE node.kg_id STARTS WITH $space RETURN node
  UNION
  MATCH (node:Named) WHERE node.kg_id STARTS WITH $space AND NOT node:Node AND NOT node:Value RETURN node
  UNION
  MATCH (node:Reader) WHERE node.kg_id STARTS WITH $space
    AND NOT EXISTS { (node)-[:MAY_READ|REVOKED]->(:Conversation) }
  RETURN node
}
DETACH DELETE node
