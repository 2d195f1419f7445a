// Creates, replaces and removes blocks of index records.
// $rows: maps of the properties of those that are new or changed
// $gone: the keys of those that no turn belongs in any more
FOREACH (row IN $rows | MERGE (block:Sketches {kg_id: row.kg_id}) SET block = row)
WITH $gone AS gone
MATCH (block:Sketches) USING INDEX SEEK block:Sketches(kg_id)
WHERE block.kg_id IN gone
DETACH DELETE block
