// The assertions of some turns in their own wording: the turn's key, the subject, the relation and the value.
// $conversations: the keys of the view's conversations
// $readers: the keys of its readers, one of whom must have a grant. Null for the owner
// $keys: the turns' keys
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id) WHERE turn.kg_id IN $keys
UNWIND turn.asserts AS key
WITH DISTINCT key
MATCH ()-[assertion:ASSERTS {kg_id: key}]->() USING INDEX SEEK assertion:ASSERTS(kg_id)
WHERE assertion.conversation IN $conversations
MATCH (conversation:Conversation {kg_id: assertion.conversation}) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE $readers IS NULL OR EXISTS {
  MATCH (reader:Reader) USING INDEX SEEK reader:Reader(kg_id)
  WHERE reader.kg_id IN $readers AND (reader)-[:MAY_READ]->(conversation)
}
WITH assertion.relation AS relation, assertion.docs AS docs, assertion.subjects AS subjects,
     assertion.values AS values
UNWIND [at IN range(0, size(docs) - 1) WHERE docs[at] IN $keys] AS at
RETURN collect([docs[at], subjects[at], relation, values[at]]) AS assertions
