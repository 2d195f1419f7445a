// Removes what outlives a space's conversations: markers, tokens, and nodes that only the user's own edges kept.
// $space: the space's key, with which all its keys begin
CALL () {
  MATCH (node:Forgotten) USING INDEX SEEK node:Forgotten(kg_id)
  WHERE node.kg_id STARTS WITH $space RETURN node
  UNION
  MATCH (node:Token) USING INDEX SEEK node:Token(kg_id)
  WHERE node.kg_id STARTS WITH $space RETURN node
  UNION
  MATCH (node:Named) USING INDEX SEEK node:Named(kg_id)
  WHERE node.kg_id STARTS WITH $space
    AND NOT EXISTS { (node)-[edge:ASSERTS|SAID|MENTIONS]-() WHERE 'kg_id' IN keys(edge) }
  RETURN node
  UNION
  MATCH (node:Reader) USING INDEX SEEK node:Reader(kg_id) WHERE node.kg_id STARTS WITH $space
    AND NOT EXISTS { (node)-[:MAY_READ|REVOKED]->(:Conversation) }
  RETURN node
}
DETACH DELETE node
