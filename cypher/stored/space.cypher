// The embedding model of a space. No row means that the space is empty.
// $space: the space's key
MATCH (space:Space {kg_id: $space}) USING INDEX SEEK space:Space(kg_id)
RETURN space.embedding_model AS model, space.embedder AS digest
