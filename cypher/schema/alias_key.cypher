// No two of our :Alias nodes share a key. Other people's have no kg_id, and are not constrained.
CREATE CONSTRAINT kgstore_alias_key IF NOT EXISTS
FOR (node:Alias) REQUIRE node.kg_id IS UNIQUE
