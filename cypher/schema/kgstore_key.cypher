// No two of our :Kgstore nodes share a key. Other people's have no kg_id, and are not constrained.
CREATE CONSTRAINT kgstore_kgstore_key IF NOT EXISTS
FOR (node:Kgstore) REQUIRE node.kg_id IS UNIQUE
