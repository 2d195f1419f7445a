// Gives FOLLOWS edges to new turns that follow other turns of the same transaction.
// $pairs: lists of the element ids of a turn and of the one before it
UNWIND $pairs AS pair
MATCH (turn) WHERE elementId(turn) = pair[0]
MATCH (before) WHERE elementId(before) = pair[1]
CREATE (turn)-[:FOLLOWS {kg_id: turn.kg_id}]->(before)
