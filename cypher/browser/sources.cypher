// The sources of an assertion
// $space: the space's name
// $name: its subject, as in  :param name => 'Ana'
// $value: its value or a part of it, as in  :param value => 'beach'
MATCH (subject:Named {space: $space, name: toLower($name)})-[assertion:ASSERTS]->(value:Named)
WHERE subject.kg_id IS NOT NULL AND assertion.kg_id IS NOT NULL AND value.name CONTAINS toLower($value)
UNWIND assertion.docs AS doc
MATCH (turn:Turn {kg_id: doc})-[:IN]->(conversation:Conversation {kg_id: turn.conversation})
RETURN assertion.relation AS relation, assertion.values[0] AS value, turn.speaker AS speaker,
       toString(turn.at) AS at, turn.text AS text, conversation.id AS conversation, turn.id AS id
ORDER BY turn.place, conversation, relation, value
LIMIT 100
