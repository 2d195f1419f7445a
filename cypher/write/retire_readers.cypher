// Removes those of some readers that nothing is joined to any more.
// $keys: their keys
MATCH (reader:Reader) USING INDEX SEEK reader:Reader(kg_id)
WHERE reader.kg_id IN $keys AND NOT EXISTS { (reader)--() }
DELETE reader
