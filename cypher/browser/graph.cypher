// The graph: what is talked of most
// $space: the space's name
// The names that most turns mention, each with two assertions, preferably a language model's, and to another name.
// Mentions of people, code and common nouns count less, and pieces of speakers' names not at all.
WITH COLLECT {
  MATCH (speaker:Speaker {space: $space})
  UNWIND split(replace(split(split(speaker.name, '(')[0], '|')[0], '-', ' '), ' ') AS piece
  RETURN DISTINCT piece
} AS pieces
MATCH (:Turn {space: $space})-[mention:MENTIONS]->(named:Named)
WHERE mention.kg_id IS NOT NULL AND mention.times > 0 AND mention.kind <> 'link' AND NOT named:Speaker
  AND NOT named.name IN pieces
WITH named, count(*) AS turns, sum(CASE
  WHEN mention.kind = 'topic' THEN CASE WHEN named.name CONTAINS ' ' THEN 1 ELSE 0.07 END
  WHEN mention.kind = 'person' THEN 0.1
  WHEN mention.kind = 'code' THEN 0.25
  ELSE 1
END) AS weight
ORDER BY weight DESC, named.name
LIMIT 18
RETURN named.name AS name, turns, named, COLLECT {
  MATCH path = (named)-[assertion:ASSERTS]-(other)
  WHERE assertion.kg_id IS NOT NULL AND ('model' IN assertion.by OR size(other.name) < 30 AND size(assertion.relation) < 20)
  WITH path, assertion, other,
       COUNT { MATCH (other)<-[naming:MENTIONS]-() WHERE naming.kind <> 'topic' AND naming.times > 0 RETURN 1 LIMIT 30 } AS popularity
  RETURN path
  ORDER BY 'model' IN assertion.by DESC, other:Speaker, popularity DESC, size(assertion.docs) DESC, assertion.kg_id LIMIT 2
} AS assertions
