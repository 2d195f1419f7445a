// Gives stored reports new wording under the same keys, for every view that shares them.
// $rows: maps of a report's `key` and its new `summarizer`, `configuration`, `title`, `text` and `summary`
UNWIND $rows AS row
MATCH (report:Report {kg_id: row.key}) USING INDEX SEEK report:Report(kg_id)
SET report += row {.summarizer, .configuration, .title, .text, .summary}
