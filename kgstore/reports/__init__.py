"""A view's communities, the reports on them, and overviews. `service.py` is the way in."""
