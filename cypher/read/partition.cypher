// The view's last partition. No row if there is none, or if the view has lost a conversation since.
// $conversations: the keys of the view's conversations
// $key: the partition's key
MATCH (partition:Partition {kg_id: $key}) USING INDEX SEEK partition:Partition(kg_id)
WHERE all(conversation IN partition.conversations WHERE conversation IN $conversations)
RETURN partition {
  .revision, .method, .resolution, .reported, .reports, outline: coalesce(partition.outline, '{}')
} AS partition
