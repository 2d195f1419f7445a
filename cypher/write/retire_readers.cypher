// Removes readers that have no edge left.
// $keys: the keys of the readers to check
MATCH (reader:Reader) USING INDEX SEEK reader:Reader(kg_id)
WHERE reader.kg_id IN $keys AND NOT EXISTS { (reader)--() }
DELETE reader
