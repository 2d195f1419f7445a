// Returns once an index can be read.
// $name: the index's name
CALL db.awaitIndex($name, 600)
