// Creates or replaces turns.
// $rows: maps of `properties`, and of `at` and `edited_at` as ISO 8601 text
UNWIND $rows AS row
MATCH (conversation:Conversation {kg_id: row.properties.conversation})
USING INDEX SEEK conversation:Conversation(kg_id)
MERGE (turn:Turn {kg_id: row.properties.kg_id})
SET turn += row.properties, turn.at = datetime(row.at), turn.edited_at = datetime(row.edited_at)
MERGE (turn)-[:IN]->(conversation)
