// Joins names to the user's own nodes. With no kg_id, the edges outlast a re-ingest as the user's own edges do.
// $rows: maps of the `key` of a name and the element id of the `other` node
// $label, $property: what the nodes were matched by
UNWIND $rows AS row
MATCH (named:Named {kg_id: row.key}) USING INDEX SEEK named:Named(kg_id)
MATCH (other) WHERE elementId(other) = row.other
CREATE (named)-[:SAME_AS {made_by: 'kgstore link', label: $label, property: $property}]->(other)
