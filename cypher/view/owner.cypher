// The owner's view: the conversations of each tally that has changed, the owner's aliases, and the space's model.
// A commit shows a little at a time, so a sum is given only if the conversations' stamps bear it out.
// $space: the space's key, with which all its keys begin
// $known: the sums that were seen before, by the two digits in which the tallies' keys differ
CALL () {
  MATCH (tally:Tally) USING INDEX SEEK tally:Tally(kg_id) WHERE tally.kg_id STARTS WITH $space
  WITH right(tally.kg_id, 2) AS digits, tally.sum AS sum
  RETURN collect(digits) AS tallies, collect(CASE WHEN sum <> coalesce($known[digits], 0) THEN [digits, sum] END) AS changed
}
CALL (changed) {
  UNWIND changed AS tally
  MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
  WHERE conversation.kg_id STARTS WITH $space + tally[0]
  WITH tally, sum(conversation.stamp) AS stamps, collect([
    conversation.kg_id, conversation.revision, coalesce(conversation.title, conversation.id),
    conversation.title IS NOT NULL, conversation.turns, coalesce(conversation.derived_by, '')
  ]) AS conversations
  RETURN collect([tally[0], CASE stamps WHEN tally[1] THEN stamps END, conversations]) AS groups
}
RETURN tallies, groups, COLLECT {
  MATCH (alias:Alias) USING INDEX SEEK alias:Alias(kg_id)
  WHERE alias.kg_id STARTS WITH $space AND alias.reader IS NULL
  WITH alias ORDER BY alias.kg_id
  RETURN alias {.names, .apart}
} AS aliases, head(COLLECT {
  MATCH (space:Space {kg_id: $space}) USING INDEX SEEK space:Space(kg_id) RETURN [space.embedding_model, space.embedder]
}) AS model
