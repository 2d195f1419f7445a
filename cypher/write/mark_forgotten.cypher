// Leaves markers, so that a later export does not bring back what was forgotten.
// $markers: maps of a key and, for a conversation with no id, hashes of some of its turns
UNWIND $markers AS row
MERGE (marker:Forgotten {kg_id: row.key})
ON CREATE SET marker.hashes = row.hashes
