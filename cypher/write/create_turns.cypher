// Creates turns, and returns the element id of each by its key.
// $rows: maps of a `conversation` key and its new `turns`: their `properties`, and `at` and `edited_at` as ISO 8601 text
UNWIND $rows AS row
MATCH (conversation:Conversation {kg_id: row.conversation}) USING INDEX SEEK conversation:Conversation(kg_id)
UNWIND row.turns AS new
CREATE (turn:Turn)-[:IN]->(conversation)
SET turn = new.properties, turn.at = datetime(new.at), turn.edited_at = datetime(new.edited_at)
RETURN collect([new.properties.kg_id, elementId(turn)]) AS nodes
