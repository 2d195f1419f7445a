// Records how far the migrations have got.
// $version: the version of the stored format
// $migrations: the names of the migrations that are done
// $after: the last key that the next migration has done, or null
MATCH (format:Kgstore {kg_id: 'format'}) USING INDEX SEEK format:Kgstore(kg_id)
SET format.version = $version, format.migrations = $migrations, format.after = $after
