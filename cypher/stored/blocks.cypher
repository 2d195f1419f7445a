// The blocks of index records around some places of each conversation, and the turns that belong in them.
// A block's key is its conversation's key and then its first place. No place sorts as late as "~".
// $spans: maps of a `conversation` key, and the `first` and `last` places that have changed
UNWIND $spans AS span
WITH span.conversation AS conversation,
     coalesce(head(COLLECT {
       MATCH (block:Sketches) USING INDEX SEEK block:Sketches(kg_id)
       WHERE block.kg_id > span.conversation AND block.kg_id < span.conversation + span.first
       RETURN block.place ORDER BY block.kg_id DESC LIMIT 1
     }), '') AS start,
     coalesce(head(COLLECT {
       MATCH (block:Sketches) USING INDEX SEEK block:Sketches(kg_id)
       WHERE span.conversation + span.last + '~' < block.kg_id < span.conversation + '~'
       RETURN block.place ORDER BY block.kg_id LIMIT 1
     }), '~') AS stop
RETURN conversation, start,
       COLLECT {
         MATCH (block:Sketches) USING INDEX SEEK block:Sketches(kg_id)
         WHERE conversation + start < block.kg_id < conversation + stop
         RETURN [block.kg_id, block.digest]
       } AS blocks,
       COLLECT {
         MATCH (turn:Turn) USING INDEX SEEK turn:Turn(conversation, place)
         WHERE turn.conversation = conversation AND start <= turn.place < stop
         RETURN [turn.place, turn.kg_id, turn.embedder, turn.sketch]
       } AS turns
