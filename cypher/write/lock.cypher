// Opens every write: takes some locks, and then reads the format. Readers do not wait.
// A unique key stays locked until the transaction that created it ends, even though its node is deleted at once.
// $keys: the locks' keys, in the order in which to take them
CALL () {
  UNWIND $keys AS key
  MERGE (lock:Kgstore {kg_id: key})
  DELETE lock
}
MATCH (format:Kgstore {kg_id: 'format'}) USING INDEX SEEK format:Kgstore(kg_id)
RETURN format.version AS version, coalesce(format.migrations, []) AS migrations, coalesce(format.after, '') AS after
