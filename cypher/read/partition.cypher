// The view's last partition. No row if there is none, or if the view has lost a conversation since.
// A partition of format 1 has no outline. It counts as none, so the next build overwrites it.
// $conversations: the keys of the view's conversations
// $key: the partition's key
MATCH (partition:Partition {kg_id: $key}) USING INDEX SEEK partition:Partition(kg_id)
WHERE partition.outline IS NOT NULL
  AND all(conversation IN partition.conversations WHERE conversation IN $conversations)
RETURN partition {.revision, .method, .resolution, .outline, .reported, .reports} AS partition
