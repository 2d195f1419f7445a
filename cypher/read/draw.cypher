// Assertions, as paths that Neo4j Browser draws.
// $found: each assertion's key and fit, as they were read inside a view
UNWIND $found AS found
MATCH path = ()-[edge:ASSERTS {kg_id: found[0]}]->()
RETURN edge.subjects[0] AS subject, edge.relation AS relation, edge.values[0] AS value, found[1] AS fit, path
