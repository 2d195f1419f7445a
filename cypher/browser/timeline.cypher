// A timeline of a name
// $space: the space's name
// $name: a person or a thing, as in  :param name => 'Ana'
// `day` is when it happened if the turn says, and else when it was said.
MATCH (named:Named {space: $space, name: toLower($name)})-[assertion:ASSERTS]-()
WHERE named.kg_id IS NOT NULL AND assertion.kg_id IS NOT NULL
UNWIND range(0, size(assertion.docs) - 1) AS turn
WITH assertion, turn, left(assertion.periods[turn] + assertion.said_at[turn], 10) AS day
WHERE day <> ''
RETURN day, assertion.subjects[turn] AS subject, assertion.relation AS relation, assertion.values[turn] AS value,
       assertion.ended[turn] AS ended, left(assertion.said_at[turn], 10) AS said
ORDER BY day, relation, value
LIMIT 1000
