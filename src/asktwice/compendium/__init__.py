"""What the Makefile calls: running the notebooks and binding them into a supplement."""
