// Decisions
// $space: the space's name
// The latest first. There are none before `kgstore enrich`.
MATCH (conversation:Conversation {space: $space})
WHERE conversation.kg_id IS NOT NULL
MATCH path = ()-[assertion:ASSERTS {conversation: conversation.kg_id}]->()
UNWIND [at IN range(0, size(assertion.docs) - 1) WHERE assertion.kinds[at] = 'decision'] AS support
MATCH (turn:Turn {kg_id: assertion.docs[support]})
RETURN left(toString(turn.at), 10) AS day, assertion.statements[support] AS decision, turn.speaker AS speaker,
       assertion.quotes[support] AS quote, conversation.caption AS conversation, turn.id AS id, path
ORDER BY turn.place DESC, decision
LIMIT 100
