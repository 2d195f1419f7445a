// Takes aliases from some readers or, given none, removes them.
// $keys: the aliases' keys
// $readers: the readers' names
MATCH (alias:Alias) USING INDEX SEEK alias:Alias(kg_id) WHERE alias.kg_id IN $keys
SET alias.readers = [reader IN alias.readers WHERE NOT reader IN $readers]
FOREACH (_ IN CASE WHEN $readers = [] THEN [1] END | DETACH DELETE alias)
RETURN count(*) AS aliases
