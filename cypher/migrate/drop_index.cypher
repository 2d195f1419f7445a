// Drops an index that only an older format has.
// $name: the index's name
DROP INDEX $name IF EXISTS
