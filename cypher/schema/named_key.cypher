// No two of our :Named nodes share a key. Other people's have no kg_id, and are not constrained.
CREATE CONSTRAINT kgstore_named_key IF NOT EXISTS
FOR (node:Named) REQUIRE node.kg_id IS UNIQUE
