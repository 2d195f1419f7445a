// Sets readers' access to conversations: granted, revoked by hand, or neither.
// $space: the space's name
// $rows: maps of the `reader` and `conversation` keys, the reader's `name`, what the grant was made
//        `by` (empty for no grant), and `revoked`
UNWIND $rows AS row
MATCH (conversation:Conversation {kg_id: row.conversation})
USING INDEX SEEK conversation:Conversation(kg_id)
MERGE (reader:Reader {kg_id: row.reader})
ON CREATE SET reader.space = $space, reader.name = row.name
FOREACH (old IN [(conversation)<-[edge:MAY_READ|REVOKED]-(reader) | edge] | DELETE old)
FOREACH (_ IN CASE WHEN row.by <> [] THEN [1] END | CREATE (reader)-[:MAY_READ {by: row.by}]->(conversation))
FOREACH (_ IN CASE WHEN row.revoked THEN [1] END | CREATE (reader)-[:REVOKED]->(conversation))
