// Removes edges that no turn supports any more.
// $keys: the edges' keys
UNWIND $keys AS key
MATCH ()-[assertion:ASSERTS {kg_id: key}]->() USING INDEX SEEK assertion:ASSERTS(kg_id)
DELETE assertion
