// Creates edges. CREATE, because MERGE would read a speaker's every edge to see that there is none.
// $rows: maps of the `subject` and `value` keys and the edge's `properties`
UNWIND $rows AS row
MATCH (subject:Named {kg_id: row.subject}) USING INDEX SEEK subject:Named(kg_id)
MATCH (value:Named {kg_id: row.value}) USING INDEX SEEK value:Named(kg_id)
CREATE (subject)-[assertion:ASSERTS]->(value)
SET assertion = row.properties
