// Where PageRank can go from some turns: to the names that they mention, and to the turns either side.
// $conversations: the keys of the view's conversations
// $readers: the keys of its readers, one of whom must have a grant. Null for the owner
// $turns: the turns' keys
// $limit: how many of a turn's mentions count at most, from its beginning
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id)
WHERE turn.kg_id IN $turns AND turn.conversation IN $conversations
MATCH (conversation:Conversation {kg_id: turn.conversation}) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE $readers IS NULL OR EXISTS {
  MATCH (reader:Reader) USING INDEX SEEK reader:Reader(kg_id)
  WHERE reader.kg_id IN $readers AND (reader)-[:MAY_READ]->(conversation)
}
RETURN turn.kg_id AS key,
       COLLECT {
         MATCH (turn)-[mention:MENTIONS]->() WHERE 'kg_id' IN keys(mention) AND mention.times > 0
         RETURN [mention.wording, mention.kind] ORDER BY mention.number LIMIT $limit
       } AS names,
       COLLECT {
         MATCH (turn)-[follows:FOLLOWS]-(other) WHERE 'kg_id' IN keys(follows)
         RETURN [other.kg_id, startNode(follows) = other, other.speaker, toString(other.at)] ORDER BY other.kg_id
       } AS beside
ORDER BY key
