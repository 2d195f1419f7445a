// The nodes of some names, each with the user's nodes that a SAME_AS edge already joins it to.
// $keys: the names' keys
MATCH (named:Named) USING INDEX SEEK named:Named(kg_id) WHERE named.kg_id IN $keys
RETURN named.kg_id AS key, named.name AS name, [(named)-[:SAME_AS]->(other) | elementId(other)] AS joined
ORDER BY name
