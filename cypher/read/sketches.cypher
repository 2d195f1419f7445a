// The sketch of every turn of some of the view's conversations: see graph/sketches.py.
// $conversations: the keys of the view's conversations
// $until: the last day that counts, as YYYY-MM-DD, or null
// $wanted: the keys of the conversations to fetch
// $embedder: the hash of the model whose vectors may be compared
MATCH (turn:Turn)-[:IN]->(conversation:Conversation)
WHERE conversation.kg_id IN $wanted AND conversation.kg_id IN $conversations
  AND turn.embedder = $embedder AND ($until IS NULL OR date(turn.at) <= date($until))
RETURN conversation.kg_id AS conversation, collect(turn.sketch) AS sketches
