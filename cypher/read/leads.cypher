// Where PageRank can go from some turns: to the names in their assertions, and to the turns either side.
// $conversations: the keys of the view's conversations
// $until: the last day that counts, as YYYY-MM-DD, or null
// $keys: the turns' keys
// $limit: how many of a turn's assertions at most, from its beginning
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id)
WHERE turn.kg_id IN $keys AND turn.conversation IN $conversations AND ($until IS NULL OR date(turn.at) <= date($until))
RETURN turn.kg_id AS key,
       COLLECT {
         UNWIND turn.asserts[..$limit] AS key
         MATCH ()-[assertion:ASSERTS {kg_id: key}]->() USING INDEX SEEK assertion:ASSERTS(kg_id)
         RETURN {assertion: assertion {
           key: assertion.kg_id, .conversation, .relation,
           .docs, .subjects, .values, .speakers, .speaker_ids, .said_at, .tenses, .periods, .ended
         }} ORDER BY key
       } AS assertions,
       COLLECT {
         MATCH (before:Turn {kg_id: turn.follows}) USING INDEX SEEK before:Turn(kg_id)
         WHERE $until IS NULL OR date(before.at) <= date($until)
         RETURN before.kg_id
       } AS before,
       COLLECT {
         MATCH (after:Turn {follows: turn.kg_id}) USING INDEX SEEK after:Turn(follows)
         WHERE $until IS NULL OR date(after.at) <= date($until)
         RETURN after.kg_id ORDER BY after.kg_id
       } AS after
ORDER BY key
