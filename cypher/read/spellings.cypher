// Every way in which the turns spell the ends of some assertions.
// $conversations: the keys of the view's conversations
// $keys: the assertions' keys
UNWIND $keys AS key
MATCH ()-[assertion:ASSERTS {kg_id: key}]->() USING INDEX SEEK assertion:ASSERTS(kg_id)
WHERE assertion.conversation IN $conversations
UNWIND assertion.subjects + assertion.values AS spelling
RETURN collect(DISTINCT spelling) AS spellings
