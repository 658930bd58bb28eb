"""Models that can be asked. They ask and never score."""
