// No two of our :Tally nodes share a key. Other people's have no kg_id, and are not constrained.
CREATE CONSTRAINT kgstore_tally_key IF NOT EXISTS
FOR (node:Tally) REQUIRE node.kg_id IS UNIQUE
