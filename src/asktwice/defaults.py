"""Defaults that the command line shows. They stand apart so that `--help` has to import nothing else."""

AUTO = "auto"
DTYPES = ("float32", "bfloat16", "float16", AUTO)
CONCURRENCY, TIMEOUT, RETRIES = 8, 300, 6
JUDGE_MAX_TOKENS = 512
