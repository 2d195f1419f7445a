// No two of our :Forgotten nodes share a key. Other people's have no kg_id, and are not constrained.
CREATE CONSTRAINT kgstore_forgotten_key IF NOT EXISTS
FOR (node:Forgotten) REQUIRE node.kg_id IS UNIQUE
