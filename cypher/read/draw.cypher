// What a walk found, as paths that Neo4j Browser draws.
// $conversations: the keys of the view's conversations
// $steps: a row of the result of fit.cypher
UNWIND $steps AS step
MATCH path = ()-[assertion:ASSERTS {kg_id: step.assertion.key}]->()
USING INDEX SEEK assertion:ASSERTS(kg_id)
WHERE assertion.conversation IN $conversations
RETURN assertion.subjects[0] AS subject, assertion.relation AS relation, assertion.values[0] AS value,
       step.fit AS fit, path
