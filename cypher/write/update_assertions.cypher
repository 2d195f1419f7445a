// Replaces the lists of edges' supports.
// $rows: maps of the edges' properties
UNWIND $rows AS row
MATCH ()-[assertion:ASSERTS {kg_id: row.kg_id}]->() USING INDEX SEEK assertion:ASSERTS(kg_id)
SET assertion += row
