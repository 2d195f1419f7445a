// Takes from nodes the roles that they no longer have, and removes the nodes left with no role and no mention.
// $keys: the nodes that have lost an edge
// $forgetting: whether a node is removed even though somebody has attached an edge of their own to it
UNWIND $keys AS key
MATCH (named:Named {kg_id: key}) USING INDEX SEEK named:Named(kg_id)
WITH named,
     EXISTS { (named)-[out:ASSERTS]->() WHERE 'kg_id' IN keys(out) } AS subject,
     EXISTS { (named)<-[back:ASSERTS]-() WHERE 'kg_id' IN keys(back) } AS value,
     EXISTS { (named)-[said:SAID]->() WHERE 'kg_id' IN keys(said) } AS speaker,
     EXISTS { (named)<-[mention:MENTIONS]-() WHERE 'kg_id' IN keys(mention) } AS mentioned
FOREACH (_ IN CASE WHEN NOT subject THEN [1] END | REMOVE named:Node)
FOREACH (_ IN CASE WHEN NOT value THEN [1] END | REMOVE named:Value)
FOREACH (_ IN CASE WHEN NOT speaker THEN [1] END | REMOVE named:Speaker)
WITH named, subject, value, speaker, mentioned
WHERE NOT subject AND NOT value AND NOT speaker AND NOT mentioned
  AND ($forgetting OR NOT EXISTS { (named)-[other]-() WHERE other.kg_id IS NULL })
DETACH DELETE named
