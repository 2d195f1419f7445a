// Some conversations, each with its speakers and its blocks of index records: see kgstore/index/blocks.py.
// The revision is read after the blocks, so that it is no older than they are.
// $conversations: the keys of those of the view's conversations that are wanted
// $loaded: the digests of the blocks that the caller already has
// $limit: how many other blocks of each conversation to return at most
UNWIND $conversations AS key
MATCH (conversation:Conversation {kg_id: key}) USING INDEX SEEK conversation:Conversation(kg_id)
WITH key, conversation, COLLECT {
  MATCH (block:Sketches) USING INDEX SEEK block:Sketches(kg_id) WHERE block.kg_id STARTS WITH key
  RETURN block ORDER BY block.kg_id
} AS blocks
WITH key, conversation, [block IN blocks | block.digest] AS digests,
     reduce(turns = 0, block IN blocks | turns + block.turns) AS turns,
     [new IN [block IN blocks WHERE NOT block.digest IN $loaded][..$limit] | [new.digest, new.embedder, new.sketch]] AS new
RETURN key, turns, new,
       conversation {.id, .speakers, .speaker_ids, .speaker_turns, .revision, digests: digests} AS manifest
