// Gives turns their new place, after others have come or gone before them.
// $rows: maps of kg_id, place, follows, sitting and depth
UNWIND $rows AS row
MATCH (turn:Turn {kg_id: row.kg_id}) USING INDEX SEEK turn:Turn(kg_id)
SET turn += row
