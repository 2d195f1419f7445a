// No two of our :Turn nodes share a key. Other people's have no kg_id, and are not constrained.
CREATE CONSTRAINT kgstore_turn_key IF NOT EXISTS
FOR (node:Turn) REQUIRE node.kg_id IS UNIQUE
