// The turns that best match a question's terms, by weights from the view alone.
// $conversations: the keys of the view's conversations
// $until: the last day that counts, as YYYY-MM-DD, or null
// $postings: a query for the turns that hold any of the terms
// $terms: maps of a `term` with a space on each side, and its `weight`
// $mean_length: the mean number of terms in a turn of the view
// $speakers: the names of the speakers that the question names
// $from, $to: the days that it names, or null
// $boost: what a turn by such a speaker, and one on such a day, is multiplied by
// $limit: how many at most
CALL db.index.fulltext.queryNodes('kgstore_turn_postings', $postings) YIELD node AS turn
WHERE turn.conversation IN $conversations AND ($until IS NULL OR date(turn.at) <= date($until))
WITH turn, ' ' + turn.terms + ' ' AS held
WITH turn.kg_id AS key,
     reduce(sum = 0.0, each IN $terms | sum + CASE WHEN held CONTAINS each.term THEN each.weight ELSE 0 END)
     / (3 + turn.length / $mean_length)
     * CASE WHEN turn.speaker IN $speakers THEN $boost ELSE 1 END
     * CASE WHEN $from IS NOT NULL AND date($from) <= date(turn.at) <= date($to) THEN $boost ELSE 1 END AS score
ORDER BY score DESC, key
LIMIT $limit
RETURN collect(key) AS keys
