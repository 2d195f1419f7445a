// Removes the SAID and MENTIONS edges of some turns, and returns the keys of the nodes that lost an edge.
// $keys: the turns' keys
UNWIND $keys AS key
MATCH (turn:Turn {kg_id: key}) USING INDEX SEEK turn:Turn(kg_id)
MATCH (turn)-[edge:SAID|MENTIONS]-(named)
WHERE 'kg_id' IN keys(edge)
DELETE edge
RETURN collect(DISTINCT named.kg_id) AS names
