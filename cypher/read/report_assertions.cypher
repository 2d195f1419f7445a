// Every assertion of the view in its turns' own wording, a conversation a row.
// $conversations: the keys of the view's conversations
UNWIND $conversations AS conversation
CALL (conversation) {
  MATCH ()-[assertion:ASSERTS]->() USING INDEX SEEK assertion:ASSERTS(conversation)
  WHERE assertion.conversation = conversation
  RETURN collect([assertion.relation, assertion.docs, assertion.subjects, assertion.values]) AS assertions
}
RETURN assertions
