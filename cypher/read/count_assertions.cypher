// How many assertions the view has.
// $conversations: the keys of the view's conversations
MATCH ()-[assertion:ASSERTS]->() USING INDEX SEEK assertion:ASSERTS(conversation)
WHERE assertion.conversation IN $conversations
RETURN count(assertion) AS assertions
