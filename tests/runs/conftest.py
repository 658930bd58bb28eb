from support.small_run import ask, concepts, items, server  # noqa: F401
