// The bulk of a partition, which only its view's next build needs. No row if the partition has changed.
// $key: the partition's key
// $revision: the partition's revision when the view read it
MATCH (partition:Partition {kg_id: $key}) USING INDEX SEEK partition:Partition(kg_id)
WHERE partition.revision = $revision
RETURN partition {
  .members, .signatures, .communities, .wordings, .left_out, .picks, .tally, .revisions
} AS state
