// No two of our :Sketches nodes share a key. Other people's have no kg_id, and are not constrained.
CREATE CONSTRAINT kgstore_sketches_key IF NOT EXISTS
FOR (node:Sketches) REQUIRE node.kg_id IS UNIQUE
