"""Browser experiments for people, and reading what they export."""
