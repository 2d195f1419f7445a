// The next conversations of the whole database, by key.
// $after: the key of the last one that has been migrated
// $limit: how many at most
MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id) WHERE conversation.kg_id > $after
WITH conversation ORDER BY conversation.kg_id LIMIT $limit
RETURN conversation.kg_id AS key, conversation.space AS space, conversation.id AS id, conversation.turns AS turns,
       coalesce(conversation.title, conversation.id) AS caption, conversation.derived_by AS derived_by
