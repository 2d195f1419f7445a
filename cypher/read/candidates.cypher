// What ranking needs of some passages, and of the turns around the first few. A short turn is its own passage.
// If speakers are named, for each assertion of a turn: whether it is about one of them.
// What citing a turn takes comes too, unless it has many passages. That saves a search its last query.
// $conversations: the keys of the view's conversations
// $readers: the keys of its readers, one of whom must have a grant. Null for the owner
// $passages: by turn key, the keys of the passages wanted. Of any other turn, the one with most terms comes
// $keys: the turns' keys
// $centres: the keys of those that bring the turns either side of them, and the replies after them in a thread
// $steps: how many on each side: 1 or 2
// $replies: how many replies at most, for each
// $terms: the question's terms
// $speakers: the handles of the speakers that it names
// $embedder: the hash of the model whose vectors may be compared
// $few: how many passages are not many
// $characters, $term_characters: how much to return of a long turn that was stored without passages
CALL () {
  MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id) WHERE turn.kg_id IN $keys
  RETURN turn
  UNION
  MATCH (centre:Turn) USING INDEX SEEK centre:Turn(kg_id) WHERE centre.kg_id IN $centres
  MATCH (before:Turn {kg_id: centre.follows}) USING INDEX SEEK before:Turn(kg_id)
  MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id)
  WHERE turn.kg_id IN [before.kg_id, before.follows][..$steps]
  RETURN turn
  UNION
  MATCH (after:Turn) USING INDEX SEEK after:Turn(follows) WHERE after.follows IN $centres
  OPTIONAL MATCH (later:Turn {follows: after.kg_id}) USING INDEX SEEK later:Turn(follows)
  UNWIND [after, later][..$steps] AS turn
  RETURN turn
  UNION
  MATCH (hit:Turn) USING INDEX SEEK hit:Turn(kg_id) WHERE hit.kg_id IN $centres
  UNWIND [hit.thread, hit.id] AS thread
  UNWIND COLLECT {
    MATCH (turn:Turn) USING INDEX SEEK turn:Turn(conversation, thread, place)
    WHERE turn.conversation = hit.conversation AND turn.thread = thread AND turn.place > hit.place
    RETURN turn ORDER BY turn.conversation, turn.thread, turn.place LIMIT $replies
  } AS turn
  RETURN turn
}
WITH turn
WHERE turn.conversation IN $conversations
MATCH (conversation:Conversation {kg_id: turn.conversation}) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE $readers IS NULL OR EXISTS {
  MATCH (reader:Reader) USING INDEX SEEK reader:Reader(kg_id)
  WHERE reader.kg_id IN $readers AND (reader)-[:MAY_READ]->(conversation)
}
WITH turn, COLLECT {
  UNWIND CASE WHEN $speakers <> [] THEN turn.asserts END AS key
  MATCH ()-[assertion:ASSERTS {kg_id: key}]->() USING INDEX SEEK assertion:ASSERTS(kg_id)
  RETURN any(handle IN assertion.subject_handles + assertion.value_handles WHERE handle IN $speakers)
} AS assertions
UNWIND CASE
  WHEN turn.passages IS NULL THEN [turn]
  WHEN $passages[turn.kg_id] IS NOT NULL THEN COLLECT {
    MATCH (passage:Passage) USING INDEX SEEK passage:Passage(kg_id) WHERE passage.kg_id IN $passages[turn.kg_id]
    RETURN passage
  }
  ELSE COLLECT {
    MATCH (passage:Passage) USING INDEX SEEK passage:Passage(kg_id) WHERE passage.kg_id STARTS WITH turn.kg_id
    WITH passage, split(passage.terms, ' ') AS held
    RETURN passage ORDER BY size([term IN $terms WHERE term IN held]) DESC, passage.kg_id LIMIT 1
  }
END AS passage
RETURN collect([
  turn.kg_id, turn.conversation, turn.speaker, turn.speaker_id, turn.role, turn.id, turn.thread, turn.place,
  left(passage.text, $characters), coalesce(passage.number, 0), coalesce(turn.passages, 1),
  turn.follows, turn.sitting, turn.depth, passage.length,
  left(passage.terms, $term_characters), assertions, toString(turn.at),
  CASE WHEN turn.embedder = $embedder THEN passage.vector END,
  CASE WHEN turn.embedder = $embedder THEN passage.word_signs END,
  turn.url, turn.metadata, CASE WHEN turn.passages <= $few THEN turn.text END
]) AS passages
