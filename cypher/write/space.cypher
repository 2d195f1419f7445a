// Records the embedding model of a space.
// $space: the space's key
// $name: the space's name
// $model, $digest: the model's name and the hash of its weights
MERGE (space:Space {kg_id: $space})
SET space.space = $name, space.embedding_model = $model, space.embedder = $digest
