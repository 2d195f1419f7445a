// Creates the nodes of names that have none, and joins each name to the turns that it said or that mention it.
// These edges have their turn's key, which tells them from the user's own. Returns the nodes that lack a role.
// $space: the space's name
// $rows: maps of a `key`, a folded `name`, its `roles` as labels, the element ids of the turns that it `said`,
//        and its `mentions`: lists of a turn's element id, a number, a wording, a kind and how many times
UNWIND $rows AS row
MERGE (named:Named {kg_id: row.key})
ON CREATE SET named.space = $space, named.name = row.name
WITH named, row
CALL (named, row) {
  UNWIND row.said AS id
  MATCH (turn) WHERE elementId(turn) = id
  CREATE (named)-[:SAID {kg_id: turn.kg_id}]->(turn)
}
CALL (named, row) {
  UNWIND row.mentions AS mention
  MATCH (turn) WHERE elementId(turn) = mention[0]
  CREATE (turn)-[:MENTIONS {kg_id: turn.kg_id, number: mention[1], wording: mention[2], kind: mention[3], times: mention[4]}]->(named)
}
WITH named, row WHERE any(role IN row.roles WHERE NOT role IN labels(named))
RETURN collect(row {.key, .roles}) AS lacking
