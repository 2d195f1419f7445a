// Creates relationships.
// $rows: rows of relationships.cypher, with the new element ids of their ends
UNWIND $rows AS row
MATCH (from) WHERE elementId(from) = row[0]
MATCH (to) WHERE elementId(to) = row[1]
CREATE (from)-[edge:$(row[2])]->(to)
SET edge = row[3]
FOREACH (time IN row[4] |
  SET edge[time[0]] = CASE WHEN time[1] IS :: STRING THEN datetime(time[1]) ELSE [text IN time[1] | datetime(text)] END
)
