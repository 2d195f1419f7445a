// What is known of a name
// $space: the space's name
// $name: a person or a thing, without accents, as in  :param name => 'Ana'
MATCH path = (named:Named {space: $space, name: toLower($name)})-[assertion:ASSERTS]-()
WHERE named.kg_id IS NOT NULL AND assertion.kg_id IS NOT NULL
RETURN assertion.subjects[0] AS subject, assertion.relation AS relation, assertion.values[0] AS value,
       assertion.statements[-1] AS statement, size(assertion.docs) AS turns, path
ORDER BY 'model' IN assertion.by DESC, turns DESC, relation, value
LIMIT 100
