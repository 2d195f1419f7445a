// No two of our :Space nodes share a key. Other people's have no kg_id, and are not constrained.
CREATE CONSTRAINT kgstore_space_key IF NOT EXISTS
FOR (node:Space) REQUIRE node.kg_id IS UNIQUE
