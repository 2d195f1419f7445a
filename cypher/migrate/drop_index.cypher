// Drops an index that only an older format has.
// $name: its name
DROP INDEX $name IF EXISTS
