// Turns with their speakers and the names that they mention, as paths that Neo4j Browser draws.
// $found: each turn's key and score, as they were read inside a view
UNWIND $found AS found
MATCH said = (:Speaker)-[:SAID]->(turn:Turn {kg_id: found[0]})
RETURN turn.speaker AS speaker, turn.text AS text, found[1] AS score, said,
       [path = (turn)-[mention:MENTIONS]->() WHERE mention.times > 0 | path][..6] AS mentions
