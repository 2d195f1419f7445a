// The bulk of a partition that a view has read, which only its next build needs.
// $key: the partition's key
// $revision: the one that it had
MATCH (partition:Partition {kg_id: $key}) USING INDEX SEEK partition:Partition(kg_id)
WHERE partition.revision = $revision
RETURN partition {
  .members, .signatures, .communities, .wordings, .left_out, .picks, .tally, .revisions
} AS ledger
