// How many of the view's turns hold each term.
// $conversations: the keys of the view's conversations
// $until: the last day that counts, as YYYY-MM-DD, or null
// $terms: maps of a `term` and the `postings` query that finds it
UNWIND $terms AS wanted
CALL db.index.fulltext.queryNodes('kgstore_turn_postings', wanted.postings) YIELD node AS turn
WHERE turn.conversation IN $conversations AND ($until IS NULL OR date(turn.at) <= date($until))
RETURN wanted.term AS term, count(*) AS turns
