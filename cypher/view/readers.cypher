// A view: the conversations that some readers may read, the aliases granted to them, and the space's model.
// Readers with few grants get all their conversations. Others get those of each tally that has changed, as in owner.cypher.
// $names: the readers' names, `everyone` included
// $readers: the keys of those names
// $space: the space's key, with which all its keys begin
// $known: the sums that were seen before, by the two digits in which the tallies' keys differ
// $few: how many grants are few
CALL () {
  MATCH (reader:Reader) USING INDEX SEEK reader:Reader(kg_id) WHERE reader.kg_id IN $readers
  RETURN collect(reader) AS readers, sum(COUNT { (reader)-[:MAY_READ]->() }) AS grants
}
CALL (grants) {
  UNWIND CASE WHEN grants > $few THEN [$space] END AS space
  MATCH (tally:Tally) USING INDEX SEEK tally:Tally(kg_id) WHERE tally.kg_id STARTS WITH space
  WITH right(tally.kg_id, 2) AS digits, tally.sum AS sum
  RETURN collect(digits) AS tallies, collect(CASE WHEN sum <> coalesce($known[digits], 0) THEN [digits, sum] END) AS changed
}
CALL (readers, changed) {
  UNWIND changed AS tally
  MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
  WHERE conversation.kg_id STARTS WITH $space + tally[0]
  WITH tally, conversation, size([reader IN readers WHERE (reader)-[:MAY_READ]->(conversation)]) AS held
  WITH tally, sum(conversation.stamp) AS stamps, collect(CASE WHEN held > 0 THEN [
    conversation.kg_id, conversation.revision, coalesce(conversation.title, conversation.id),
    conversation.title IS NOT NULL, conversation.turns, coalesce(conversation.derived_by, ''), held
  ] END) AS conversations
  RETURN collect([tally[0], CASE stamps WHEN tally[1] THEN stamps END, conversations]) AS of_many
}
CALL (readers, grants) {
  UNWIND CASE WHEN grants <= $few THEN readers END AS reader
  MATCH (reader)-[:MAY_READ]->(conversation)
  WHERE 'Conversation' IN labels(conversation) AND 'kg_id' IN keys(conversation) AND conversation.space = reader.space
  WITH conversation, count(*) AS held
  RETURN collect([substring(conversation.kg_id, size($space), 2), null, [[
    conversation.kg_id, conversation.revision, coalesce(conversation.title, conversation.id),
    conversation.title IS NOT NULL, conversation.turns, coalesce(conversation.derived_by, ''), held
  ]]]) AS of_few
}
RETURN tallies, of_many + of_few AS groups, grants, COLLECT {
  MATCH (alias:Alias) USING INDEX SEEK alias:Alias(kg_id)
  WHERE alias.kg_id STARTS WITH $space AND alias.reader IN $names
  WITH alias ORDER BY alias.kg_id
  RETURN alias {.names, .apart}
} AS aliases, head(COLLECT {
  MATCH (space:Space {kg_id: $space}) USING INDEX SEEK space:Space(kg_id) RETURN [space.embedding_model, space.embedder]
}) AS model
