// Removes edges that no turn supports any more.
// $keys: their keys
UNWIND $keys AS key
MATCH ()-[assertion:ASSERTS {kg_id: key}]->()
DELETE assertion
