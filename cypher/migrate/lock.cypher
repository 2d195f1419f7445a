// Opens each batch of a migration. Processes that migrate take turns on this one node, as the writers of format 1 do.
MATCH (format:Kgstore {kg_id: 'format'}) USING INDEX SEEK format:Kgstore(kg_id)
SET format.locked = true
REMOVE format.locked
RETURN format.version AS version, coalesce(format.migrations, []) AS migrations, coalesce(format.after, '') AS after
