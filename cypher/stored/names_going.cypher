// Which of some nodes would be left with no assertion if some turns went.
// $names: the nodes' keys
// $turns: the turns' keys
MATCH (named:Named) USING INDEX SEEK named:Named(kg_id) WHERE named.kg_id IN $names
RETURN named.kg_id AS key, NOT EXISTS {
  (named)-[kept:ASSERTS]-() WHERE 'kg_id' IN keys(kept) AND any(doc IN kept.docs WHERE NOT doc IN $turns)
} AS going
