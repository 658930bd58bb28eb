"""The ways to reach a model: on this machine, through a server, or as a function. Nothing here scores replies."""
