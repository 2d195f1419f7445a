// Replaces the passages of some turns. A passage's key is its turn's key and then its number.
// A passage that stays keeps its node, and so any edge that somebody has attached to it.
// $turns: the keys of the turns that may have had passages
// $rows: maps of the properties of the new passages
// $keys: the keys of the new passages
CALL () {
  UNWIND $turns AS turn
  MATCH (passage:Passage) USING INDEX SEEK passage:Passage(kg_id) WHERE passage.kg_id STARTS WITH turn
  WITH passage WHERE NOT passage.kg_id IN $keys
  DETACH DELETE passage
}
UNWIND $rows AS row
MERGE (passage:Passage {kg_id: row.kg_id})
SET passage += row
