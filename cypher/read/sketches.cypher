// The blocks of sketches of some of the view's conversations: see graph/sketches.py.
// $conversations: the keys of the view's conversations
// $wanted: maps of a `conversation` key, and the digests of those of its blocks that are `held` already
UNWIND $wanted AS wanted
WITH wanted WHERE wanted.conversation IN $conversations
MATCH (block:Sketches) USING INDEX SEEK block:Sketches(kg_id) USING INDEX SEEK block:Sketches(kg_id)
WHERE block.kg_id STARTS WITH wanted.conversation
RETURN collect([
  wanted.conversation, block.digest,
  CASE WHEN NOT block.digest IN wanted.held THEN [block.embedder, block.heads, block.terms, block.signs] END
]) AS blocks
