// A thread
// $space: the space's name
// $turn: the id of any of its turns, as in  :param turn => '1715000000.000100'
// For a turn that is in no thread, the five turns either side of it.
MATCH (wanted:Turn {space: $space, id: toString($turn)})
WHERE wanted.kg_id IS NOT NULL
WITH wanted, coalesce(wanted.thread, wanted.id) AS thread
WITH wanted, thread, COLLECT { MATCH (reply:Turn {conversation: wanted.conversation, thread: thread}) RETURN reply } AS replies
UNWIND CASE WHEN replies = []
  THEN COLLECT { MATCH (wanted)-[:FOLLOWS*0..5]-(near:Turn) RETURN near }
  ELSE replies + COLLECT { UNWIND replies AS reply MATCH (reply)-[:FOLLOWS]->(root:Turn {id: thread}) RETURN root }
END AS turn
WITH DISTINCT turn
MATCH said = (:Speaker)-[:SAID]->(turn)
RETURN turn.speaker AS speaker, toString(turn.at) AS at, turn.text AS text, turn.id AS id, said
ORDER BY turn.conversation, turn.place
LIMIT 200
