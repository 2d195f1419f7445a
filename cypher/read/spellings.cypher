// Every way in which the turns spell the subjects and values of some assertions.
// $conversations: the keys of the view's conversations
// $readers: the keys of its readers, one of whom must have a grant. Null for the owner
// $keys: the assertions' keys
UNWIND $keys AS key
MATCH ()-[assertion:ASSERTS {kg_id: key}]->() USING INDEX SEEK assertion:ASSERTS(kg_id)
WHERE assertion.conversation IN $conversations
MATCH (conversation:Conversation {kg_id: assertion.conversation}) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE $readers IS NULL OR EXISTS {
  MATCH (reader:Reader) USING INDEX SEEK reader:Reader(kg_id)
  WHERE reader.kg_id IN $readers AND (reader)-[:MAY_READ]->(conversation)
}
UNWIND range(0, size(assertion.docs) - 1) AS i
MATCH (turn:Turn {kg_id: assertion.docs[i]}) USING INDEX SEEK turn:Turn(kg_id)
UNWIND [assertion.subjects[i], assertion.values[i]] AS spelling
RETURN collect(DISTINCT spelling) AS spellings
