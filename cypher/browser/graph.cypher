// The graph
// $space: the space's name
MATCH path = (subject:Named {space: $space})-[assertion:ASSERTS]->()
WHERE subject.kg_id IS NOT NULL AND assertion.kg_id IS NOT NULL
RETURN path
ORDER BY size(assertion.docs) DESC, assertion.kg_id
LIMIT 200
