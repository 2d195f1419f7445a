// Creates the nodes that are missing, and joins each to the turns that it said and to those that mention it.
// An edge of ours has the key of its turn. Returns the nodes that lack a role.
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
  UNWIND row.mentions AS each
  MATCH (turn) WHERE elementId(turn) = each[0]
  CREATE (turn)-[:MENTIONS {kg_id: turn.kg_id, number: each[1], wording: each[2], kind: each[3], times: each[4]}]->(named)
}
WITH named, row WHERE any(role IN row.roles WHERE NOT role IN labels(named))
RETURN collect(row {.key, .roles}) AS lacking
