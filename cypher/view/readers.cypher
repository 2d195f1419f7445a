// A view: the conversations that some readers may read.
// $readers: the keys of their names, `everyone` included
MATCH (reader:Reader)-[:MAY_READ]->(conversation:Conversation)
WHERE reader.kg_id IN $readers AND conversation.space = reader.space
WITH DISTINCT conversation ORDER BY conversation.kg_id
RETURN collect(conversation.kg_id) AS conversations, collect(conversation.revision) AS revisions
