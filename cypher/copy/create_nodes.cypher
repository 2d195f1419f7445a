// Creates nodes, and gives the old and the new element id of each.
// $rows: rows of nodes.cypher
UNWIND $rows AS row
CREATE (node:$(row[1]))
SET node = row[2]
FOREACH (time IN row[3] |
  SET node[time[0]] = CASE WHEN time[1] IS :: STRING THEN datetime(time[1]) ELSE [text IN time[1] | datetime(text)] END
)
RETURN collect([row[0], elementId(node)]) AS ids
