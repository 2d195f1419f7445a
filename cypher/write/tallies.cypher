// Stores conversations' checksums, and adds the differences to their bucket checksums. An empty bucket is removed.
// $space: the space's name
// $stamps: pairs of a conversation's key and its checksum
// $sums: pairs of a bucket's key and what to add, in key order, which is the order of the locks
CALL () {
  UNWIND $stamps AS pair
  MATCH (conversation:Conversation {kg_id: pair[0]}) USING INDEX SEEK conversation:Conversation(kg_id)
  SET conversation.stamp = pair[1]
}
UNWIND $sums AS pair
MERGE (tally:Tally {kg_id: pair[0]})
ON CREATE SET tally.space = $space, tally.sum = 0
SET tally.sum = tally.sum + pair[1]
WITH tally WHERE tally.sum = 0
DETACH DELETE tally
