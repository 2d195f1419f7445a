// Removes aliases.
// $keys: the aliases' keys
MATCH (alias:Alias) USING INDEX SEEK alias:Alias(kg_id) WHERE alias.kg_id IN $keys
DETACH DELETE alias
