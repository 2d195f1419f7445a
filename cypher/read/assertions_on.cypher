// The assertions about a name and what it owns, then those about longer names that contain it. In each group, the
// most supported come first, then the latest. With `$inside`, assertions with the name as subject lead their group.
// $conversations: the keys of the view's conversations
// $readers: the keys of its readers, one of whom must have a grant. Null for the owner
// $filter: the days (`since`, `until`) and the `speakers` that count
// $keys: the keys of the candidate assertions
// $names: the hashes of the name and its variants
// $inside: the name, folded and between spaces, or null if longer names are not wanted
// $limit: how many at most
UNWIND $keys AS candidate
MATCH ()-[assertion:ASSERTS {kg_id: candidate}]->() USING INDEX SEEK assertion:ASSERTS(kg_id)
WHERE assertion.conversation IN $conversations
  AND any(i IN range(0, size(assertion.docs) - 1) WHERE $filter.since <= left(assertion.said_at[i], 10) <= $filter.until
          AND coalesce(assertion.speakers[i] IN $filter.speakers, true))
WITH assertion, any(hash IN assertion.subject_handles + assertion.value_handles WHERE hash IN $names) AS is_own
WHERE is_own OR any(end IN [startNode(assertion), endNode(assertion)] WHERE ' ' + end.name + ' ' CONTAINS $inside)
// `said_at` is by each speaker's own clock, and is '' for a turn that has no time.
WITH assertion, is_own, datetime(nullIf(assertion.said_at[-1], '')) AS last
ORDER BY is_own DESC, $inside IS NOT NULL AND any(hash IN assertion.subject_handles WHERE hash IN $names) DESC,
         size(assertion.docs) DESC, last IS NULL, last.epochSeconds DESC, last.microsecond DESC,
         assertion.kg_id
LIMIT $limit
WITH assertion WHERE EXISTS {
  MATCH (conversation:Conversation {kg_id: assertion.conversation}) USING INDEX SEEK conversation:Conversation(kg_id)
  WHERE $readers IS NULL OR EXISTS {
    MATCH (reader:Reader) USING INDEX SEEK reader:Reader(kg_id)
    WHERE reader.kg_id IN $readers AND (reader)-[:MAY_READ]->(conversation)
  }
}
RETURN assertion {
  key: assertion.kg_id, .conversation, .relation,
  .docs, .subjects, .values, .speakers, .speaker_ids, .said_at, .tenses, .periods, .ended,
  .by, .kinds, .statements, .quotes,
  deleted: [doc IN assertion.docs WHERE NOT EXISTS { MATCH (turn:Turn {kg_id: doc}) USING INDEX SEEK turn:Turn(kg_id) }]
} AS assertion
