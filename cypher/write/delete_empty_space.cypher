// Removes the record of a space that has no conversation left.
// $space: the space's key, with which all its keys begin
MATCH (space:Space {kg_id: $space})
WHERE NOT EXISTS { MATCH (conversation:Conversation) WHERE conversation.kg_id STARTS WITH $space }
DETACH DELETE space
