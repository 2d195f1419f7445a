// The conversations that have lost turns to a delete in Cypher, which changes no revision, and how many they lost.
// The number is null if the conversation itself is gone. Counting the edges reads a stored degree, and no turn.
// $keys: the conversations' keys
UNWIND $keys AS key
OPTIONAL MATCH (conversation:Conversation {kg_id: key}) USING INDEX SEEK conversation:Conversation(kg_id)
WITH key, conversation.turns - COUNT { (conversation)<-[:IN]-() } AS missing
WHERE missing IS NULL OR missing <> 0
RETURN collect([key, missing]) AS missing
