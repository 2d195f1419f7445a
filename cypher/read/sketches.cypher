// Some conversations, each with its speakers and its blocks of sketches in order: see kgstore/graph/sketches.py.
// The revision is read after the blocks, so that it is no older than they are.
// $conversations: the keys of those of the view's conversations that are wanted
// $held: the digests of the blocks that need not come whole
// $limit: how many blocks of each conversation come whole at most
UNWIND $conversations AS key
MATCH (conversation:Conversation {kg_id: key}) USING INDEX SEEK conversation:Conversation(kg_id)
WITH conversation, COLLECT {
  MATCH (block:Sketches) USING INDEX SEEK block:Sketches(kg_id) WHERE block.kg_id STARTS WITH key
  RETURN block ORDER BY block.kg_id
} AS blocks
RETURN [block IN blocks | block.digest] AS digests,
       reduce(turns = 0, block IN blocks | turns + block.turns) AS sketched,
       [block IN [each IN blocks WHERE NOT each.digest IN $held][..$limit] | [block.digest, block.embedder, block.sketch]] AS new,
       conversation {key: conversation.kg_id, .id, .speakers, .speaker_ids, .speaker_turns, .revision} AS conversation
