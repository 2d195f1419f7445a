// Joins two names, or keeps them apart.
// $key, $space: the alias's key and the space's name
// $names: the two names
// $apart: whether they are two people
// $readers: who is to be told, besides those who already are
MERGE (alias:Alias {kg_id: $key})
SET alias.space = $space, alias.names = $names, alias.apart = $apart,
    alias.readers = COLLECT {
      UNWIND coalesce(alias.readers, []) + $readers AS reader RETURN DISTINCT reader ORDER BY reader
    }
