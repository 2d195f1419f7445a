// A timeline of a name
// $space: the space's name
// $name: a person or a thing, as in  :param name => 'Ana'
// `day` is when it happened if the turn says, and else when it was said.
MATCH (named:Named {space: $space, name: toLower($name)})-[assertion:ASSERTS]-()
WHERE named.kg_id IS NOT NULL AND assertion.kg_id IS NOT NULL
UNWIND range(0, size(assertion.docs) - 1) AS support
WITH assertion, support, left(assertion.periods[support] + assertion.said_at[support], 10) AS day
WHERE day <> ''
RETURN day, assertion.subjects[support] AS subject, assertion.relation AS relation, assertion.values[support] AS value,
       assertion.statements[support] AS statement, assertion.ended[support] AS ended,
       left(assertion.said_at[support], 10) AS said
ORDER BY day, relation, value
LIMIT 1000
