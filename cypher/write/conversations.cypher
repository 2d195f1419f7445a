// Creates or updates conversations.
// $rows: maps of their properties
UNWIND $rows AS row
MERGE (conversation:Conversation {kg_id: row.kg_id})
SET conversation += row
