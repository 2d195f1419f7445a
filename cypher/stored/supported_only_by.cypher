// For each name, whether the given turns are the only support of its assertions in some conversations.
// A name with no assertion in those conversations gives no row.
// $names, $conversations, $turns: the keys of the names, the conversations and the turns
MATCH (named:Named) USING INDEX SEEK named:Named(kg_id)
WHERE named.kg_id IN $names
  AND EXISTS { (named)-[edge:ASSERTS]-() WHERE 'kg_id' IN keys(edge) AND properties(edge).conversation IN $conversations }
RETURN named.kg_id AS key, NOT EXISTS {
  (named)-[kept:ASSERTS]-()
  WHERE 'kg_id' IN keys(kept) AND properties(kept).conversation IN $conversations
    AND any(doc IN kept.docs WHERE NOT doc IN $turns)
} AS only_these
