"""Finds how a view's turns spell what a question names. It uses only the view's index, turns and aliases.

The index holds hashes, so each finder guesses terms or tags, and reads a few turns to see what they say.
"""
