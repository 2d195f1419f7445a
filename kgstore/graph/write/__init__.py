"""The queries and transactions of writers. They see a whole space, not one view."""
