// Records that the schema is in place.
// $version: the version of the stored format
MERGE (format:Kgstore {kg_id: 'format'})
ON CREATE SET format.version = $version
