// Removes an index that a new database is created with, and that the old database did not have.
// $name: the index's name
DROP INDEX $name
