// Replaces what stored turns hold, and returns the element id of each by its key.
// $rows: maps of `properties`, and of `at` and `edited_at` as ISO 8601 text
UNWIND $rows AS row
MATCH (turn:Turn {kg_id: row.properties.kg_id}) USING INDEX SEEK turn:Turn(kg_id)
SET turn += row.properties, turn.at = datetime(row.at), turn.edited_at = datetime(row.edited_at)
RETURN collect([row.properties.kg_id, elementId(turn)]) AS nodes
