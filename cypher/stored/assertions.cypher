// Edges that are about to change, each with the places of its turns.
// $keys: the edges' keys
UNWIND $keys AS key
MATCH (subject)-[assertion:ASSERTS {kg_id: key}]->(value) USING INDEX SEEK assertion:ASSERTS(kg_id)
RETURN properties(assertion) AS assertion, subject.kg_id AS subject, value.kg_id AS value,
       COLLECT {
         UNWIND assertion.docs AS doc
         OPTIONAL MATCH (turn:Turn {kg_id: doc}) USING INDEX SEEK turn:Turn(kg_id)
         RETURN turn.place
       } AS places
