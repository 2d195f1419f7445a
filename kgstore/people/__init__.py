"""Entity resolution for people: who each name stands for in a view. The rules are in `docs/identity.md`."""
