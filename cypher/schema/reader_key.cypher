// No two of our :Reader nodes share a key. Other people's have no kg_id, and are not constrained.
CREATE CONSTRAINT kgstore_reader_key IF NOT EXISTS
FOR (node:Reader) REQUIRE node.kg_id IS UNIQUE
