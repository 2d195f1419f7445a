// The assertions of some turns in their own wording: the turn's key, the subject, the relation and the value.
// $conversations: the keys of the view's conversations
// $keys: the turns' keys
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id) WHERE turn.kg_id IN $keys
UNWIND turn.asserts AS key
WITH DISTINCT key
MATCH ()-[assertion:ASSERTS {kg_id: key}]->() USING INDEX SEEK assertion:ASSERTS(kg_id)
WHERE assertion.conversation IN $conversations
WITH assertion.relation AS relation, assertion.docs AS docs, assertion.subjects AS subjects,
     assertion.values AS values
UNWIND [at IN range(0, size(docs) - 1) WHERE docs[at] IN $keys] AS at
RETURN collect([docs[at], subjects[at], relation, values[at]]) AS assertions
