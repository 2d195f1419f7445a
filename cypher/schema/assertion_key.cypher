// One edge for each subject, relation, value and conversation.
CREATE CONSTRAINT kgstore_assertion_key IF NOT EXISTS
FOR ()-[assertion:ASSERTS]-() REQUIRE assertion.kg_id IS UNIQUE
