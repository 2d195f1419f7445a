// Who may read conversations, why, and who was refused by hand.
// $keys: the conversations' keys
UNWIND $keys AS key
MATCH (conversation:Conversation {kg_id: key})
RETURN key, coalesce(conversation.private, false) AS private,
       conversation.members AS members, conversation.members_at AS members_at,
       head(COLLECT {
         MATCH (turn:Turn) WHERE turn.conversation = key AND turn.place IS NOT NULL
         RETURN turn.place ORDER BY turn.conversation DESC, turn.place DESC LIMIT 1
       }) AS last_place,
       [(reader:Reader)-[grant:MAY_READ]->(conversation) WHERE reader.kg_id IS NOT NULL
        | [reader.name, coalesce(grant.by, ['hand'])]] AS grants,
       [(reader:Reader)-[:REVOKED]->(conversation) WHERE reader.kg_id IS NOT NULL | reader.name] AS revoked
