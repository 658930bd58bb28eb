"""Putting a model through the tasks, and reading what it said."""
