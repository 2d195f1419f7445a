// A walk from a name and a few words
// $space: the space's name
// $name: where the walk starts, as in  :param name => 'Ana'
// $words: what to look for, as in  :param words => 'camping trips'
// Cypher has no stemmer, so a word matches the stems that it begins with: "camping" matches "camp".
MATCH path = (named:Named {space: $space, name: toLower($name)})-[assertion:ASSERTS]-()
WHERE named.kg_id IS NOT NULL AND assertion.kg_id IS NOT NULL
WITH path, assertion,
     [word IN split(toLower($words), ' ') WHERE word <> ''] AS words,
     [stem IN split(assertion.terms, ' ') WHERE stem <> '' AND NOT named.name CONTAINS stem] AS stems
WITH path, assertion, words, stems,
     [stem IN stems WHERE any(word IN words WHERE word = stem OR (size(stem) > 2 AND word STARTS WITH stem)
                                                  OR replace(word, 'y', 'i') = replace(stem, 'y', 'i'))] AS shared
WHERE shared <> []
RETURN assertion.subjects[0] AS subject, assertion.relation AS relation, assertion.values[0] AS value,
       1.0 * size(shared) / size(words) * size(shared) / size(stems) AS fit, path
ORDER BY fit DESC, 'model' IN assertion.by DESC, relation, value
LIMIT 25
