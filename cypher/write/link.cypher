// Joins our nodes to other people's. With no kg_id, the edges outlast a re-ingest as a user's own do.
// $rows: maps of the `key` of our node and the element id of `theirs`
// $label, $property: what they were matched by
UNWIND $rows AS row
MATCH (named:Named {kg_id: row.key}) USING INDEX SEEK named:Named(kg_id)
MATCH (theirs) WHERE elementId(theirs) = row.theirs
CREATE (named)-[:SAME_AS {made_by: 'kgstore link', label: $label, property: $property}]->(theirs)
