// Those of some names that have a node, each with the nodes that it is already the same as.
// $keys: the names' keys
MATCH (named:Named) USING INDEX SEEK named:Named(kg_id) WHERE named.kg_id IN $keys
RETURN named.kg_id AS key, named.name AS name, [(named)-[:SAME_AS]->(theirs) | elementId(theirs)] AS joined
ORDER BY name
