// Who mentions a name and when, each with their latest turns that do.
// $conversations: the keys of the view's conversations
// $readers: the keys of its readers, one of whom must have a grant. Null for the owner
// $filter: the days (`since`, `until`) and the `speakers` that count
// $names: the keys of the name and of its variants
// $latest: how many turns of each speaker at most
MATCH (named:Named) USING INDEX SEEK named:Named(kg_id) WHERE named.kg_id IN $names
MATCH (named)<-[mention:MENTIONS]-(turn)
WHERE 'kg_id' IN keys(mention) AND turn.conversation IN $conversations
  AND $filter.since <= coalesce(left(toString(turn.at), 10), '') <= $filter.until
  AND coalesce(turn.speaker IN $filter.speakers, true)
WITH turn, mention ORDER BY mention.times DESC, mention.number
WITH turn, head(collect(mention)) AS mention
MATCH (conversation:Conversation {kg_id: turn.conversation}) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE $readers IS NULL OR EXISTS {
  MATCH (reader:Reader) USING INDEX SEEK reader:Reader(kg_id)
  WHERE reader.kg_id IN $readers AND (reader)-[:MAY_READ]->(conversation)
}
WITH turn, mention ORDER BY turn.place DESC, mention.kg_id
WITH turn.speaker AS speaker, count(*) AS turns, min(turn.at) AS first, max(turn.at) AS last,
     collect([turn, mention])[..$latest] AS latest
RETURN speaker, turns, toString(first) AS first, toString(last) AS last, [each IN latest | [
  each[1].kg_id, each[0].place, each[1].wording, each[1].kind, each[1].times, each[1].number,
  each[0].sitting, each[0].role, each[0].length, each[0].text CONTAINS '?'
]] AS latest
