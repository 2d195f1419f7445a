"""Entity resolution: who each name stands for in a view. See `docs/development/people-and-time.md`."""
