// Brings the FOLLOWS edges of some turns into line with their `follows` property.
// $keys: the turns' keys
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id) WHERE turn.kg_id IN $keys
WITH turn, [(turn)-[edge:FOLLOWS]->() WHERE 'kg_id' IN keys(edge) | edge] AS edges
WITH turn, edges WHERE edges = [] OR coalesce(endNode(edges[0]).kg_id <> turn.follows, true)
FOREACH (edge IN edges | DELETE edge)
WITH turn
MATCH (before:Turn {kg_id: turn.follows}) USING INDEX SEEK before:Turn(kg_id)
CREATE (turn)-[:FOLLOWS {kg_id: turn.kg_id}]->(before)
