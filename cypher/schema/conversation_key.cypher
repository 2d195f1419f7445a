// No two of our :Conversation nodes share a key. Other people's have no kg_id, and are not constrained.
CREATE CONSTRAINT kgstore_conversation_key IF NOT EXISTS
FOR (node:Conversation) REQUIRE node.kg_id IS UNIQUE
