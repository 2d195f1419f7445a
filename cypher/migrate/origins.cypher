// Gives the assertions of some turns the lists that say where each support came from.
// $keys: the turns' keys
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id) WHERE turn.kg_id IN $keys
UNWIND turn.asserts AS key
WITH DISTINCT key
MATCH ()-[assertion:ASSERTS {kg_id: key}]->() USING INDEX SEEK assertion:ASSERTS(kg_id)
WHERE assertion.by IS NULL
WITH assertion, COLLECT {
  UNWIND assertion.docs AS doc
  OPTIONAL MATCH (support:Turn {kg_id: doc}) USING INDEX SEEK support:Turn(kg_id)
  RETURN CASE WHEN support.assertions IS NULL THEN 'rule' ELSE 'given' END
} AS origins
SET assertion.by = origins, assertion.kinds = [doc IN assertion.docs | 'fact'],
    assertion.statements = [doc IN assertion.docs | ''], assertion.quotes = [doc IN assertion.docs | '']
