// Where PageRank can go from some turns: to the names that they mention, and to the turns either side.
// $conversations: the keys of the view's conversations
// $turns: their keys
// $each: how many of a turn's mentions count at most, from its beginning
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id)
WHERE turn.kg_id IN $turns AND turn.conversation IN $conversations
RETURN turn.kg_id AS key,
       COLLECT {
         MATCH (turn)-[mention:MENTIONS]->() WHERE 'kg_id' IN keys(mention) AND mention.times > 0
         RETURN [mention.wording, mention.kind] ORDER BY mention.number LIMIT $each
       } AS names,
       COLLECT {
         MATCH (turn)-[follows:FOLLOWS]-(other) WHERE 'kg_id' IN keys(follows)
         RETURN [other.kg_id, startNode(follows) = other, other.speaker, toString(other.at)] ORDER BY other.kg_id
       } AS beside
ORDER BY key
