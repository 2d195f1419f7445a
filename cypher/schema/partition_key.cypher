// No two of our :Partition nodes share a key. Other people's have no kg_id, and are not constrained.
CREATE CONSTRAINT kgstore_partition_key IF NOT EXISTS
FOR (node:Partition) REQUIRE node.kg_id IS UNIQUE
