// Action items
// $space: the space's name
// The latest first. There are none before `kgstore enrich`.
MATCH (conversation:Conversation {space: $space})
WHERE conversation.kg_id IS NOT NULL
MATCH path = ()-[assertion:ASSERTS {conversation: conversation.kg_id}]->()
UNWIND [at IN range(0, size(assertion.docs) - 1) WHERE assertion.kinds[at] = 'action'] AS support
MATCH (turn:Turn {kg_id: assertion.docs[support]})
RETURN left(toString(turn.at), 10) AS day, assertion.subjects[support] AS owner, assertion.statements[support] AS task,
       split(assertion.periods[support], '/')[1] AS due, assertion.quotes[support] AS quote,
       conversation.caption AS conversation, turn.id AS id, path
ORDER BY turn.place DESC, task
LIMIT 100
