// Gives nodes their roles. Setting a label locks a node, even if the node already has the label.
// $rows: maps of a `key` and its `roles`
UNWIND $rows AS row
MATCH (named:Named {kg_id: row.key}) USING INDEX SEEK named:Named(kg_id)
FOREACH (_ IN CASE WHEN 'Node' IN row.roles THEN [1] END | SET named:Node)
FOREACH (_ IN CASE WHEN 'Value' IN row.roles THEN [1] END | SET named:Value)
FOREACH (_ IN CASE WHEN 'Speaker' IN row.roles THEN [1] END | SET named:Speaker)
