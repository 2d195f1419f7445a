// The same totals as they stood at the end of a day.
// $conversations: the keys of the view's conversations
// $until: that day, as YYYY-MM-DD
MATCH (turn:Turn)-[:IN]->(conversation:Conversation)
USING INDEX SEEK conversation:Conversation(kg_id)
WHERE conversation.kg_id IN $conversations AND date(turn.at) <= date($until)
WITH conversation, turn.speaker AS speaker, coalesce(turn.speaker_id, '') AS speaker_id,
     count(*) AS turns, sum(turn.length) AS length
RETURN conversation.kg_id AS key, conversation.id AS id, sum(length) AS length,
       collect(speaker) AS speakers, collect(speaker_id) AS speaker_ids, collect(turns) AS speaker_turns,
       $until AS last_day
