// No two of our :Report nodes share a key. Other people's have no kg_id, and are not constrained.
CREATE CONSTRAINT kgstore_report_key IF NOT EXISTS
FOR (node:Report) REQUIRE node.kg_id IS UNIQUE
