"""The progress bar of asking a model."""

import sys

from tqdm import tqdm


class Progress(tqdm):
    """A bar of requests that also counts tokens, as long replies can all be unfinished for many minutes."""

    tokens = 0

    def __init__(self, name: str, done: int, total: int) -> None:
        seconds = 0.2 if sys.stderr.isatty() else 20
        super().__init__(
            desc=name, initial=done, total=total, unit="request", mininterval=seconds, miniters=0, smoothing=0
        )

    def wrote(self, tokens: int) -> None:
        """Count tokens as they are written."""
        self.tokens += tokens
        if self.tokens and (elapsed := self.format_dict["elapsed"]):
            self.set_postfix_str(f"{self.tokens:,} tokens, {self.tokens / elapsed:.1f}/s", refresh=False)
            self.update(0)
