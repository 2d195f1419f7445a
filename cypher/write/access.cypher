// Records what exports have said of conversations' membership.
// $rows: maps of kg_id, private, members and members_at
UNWIND $rows AS row
MATCH (conversation:Conversation {kg_id: row.kg_id})
USING INDEX SEEK conversation:Conversation(kg_id)
SET conversation += row
