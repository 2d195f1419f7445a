// Finds the assertions of a conversation.
CREATE INDEX kgstore_assertion_conversation IF NOT EXISTS
FOR ()-[assertion:ASSERTS]-() ON (assertion.conversation)
