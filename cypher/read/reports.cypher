// Reports, by key.
// $conversations: the keys of the view's conversations
// $readers: the keys of its readers, one of whom must have a grant. Null for the owner
// $keys: the reports' keys
MATCH (report:Report) USING INDEX SEEK report:Report(kg_id)
WHERE report.kg_id IN $keys
  AND all(conversation IN report.conversations WHERE conversation IN $conversations)
  AND size(report.conversations) = COUNT {
    UNWIND report.conversations AS key
    MATCH (conversation:Conversation {kg_id: key}) USING INDEX SEEK conversation:Conversation(kg_id)
    WHERE $readers IS NULL OR EXISTS {
      MATCH (reader:Reader) USING INDEX SEEK reader:Reader(kg_id)
      WHERE reader.kg_id IN $readers AND (reader)-[:MAY_READ]->(conversation)
    }
  }
RETURN report {
  key: report.kg_id, .membership_revision, .source_revision, .summarizer, .configuration,
  .members, .turns, .title, .text, .summary
} AS report
