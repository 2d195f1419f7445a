// Communities and their reports
// $space: the space's name
// There are none before `kgstore reports build`. Readers' views have reports of their own, shown too.
MATCH (report:Report {space: $space})
WHERE report.kg_id IS NOT NULL
RETURN report.members AS members, report.text AS text, report,
       [path = (report)-[:ABOUT {kg_id: report.kg_id}]->(:Named) | path] AS paths
ORDER BY report.turns DESC, report.kg_id
LIMIT 25
