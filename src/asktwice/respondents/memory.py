"""How many rows fit in memory, and going on with fewer when they do not."""

import gc
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import psutil
import torch

Item = TypeVar("Item")
Result = TypeVar("Result")

log = logging.getLogger(__name__)

# Beyond these, a step's time grows with its rows, so more would gain little and an interruption would lose more.
_MOST_ON_A_CPU, _MOST_ON_A_GPU = 32, 256
_SHARE_OF_FREE = 0.8
_BYTES_FOR_EACH_LOGIT = 24  # The logits, and the copies that sampling makes of them.
_STATES_FOR_EACH_TOKEN = 16  # While a prompt is read, a layer holds about this many hidden states' worth.
_MASKS_FOR_EACH_PROMPT = 8  # One for each head that shares its keys. Few models have more.


def free_bytes(device: torch.device) -> int:
    """The memory that torch can still take. Apple's GPU shares the computer's."""
    if device.type in ("cpu", "mps"):
        return psutil.virtual_memory().available
    gpu = torch.get_device_module(device)
    return gpu.mem_get_info(device)[0] + gpu.memory_reserved(device) - gpu.memory_allocated(device)


def rows_that_fit(model: Any, token_bytes: int, prompt: int, whole: int) -> int:
    """How many rows to batch in free memory, if each has a prompt of `prompt` tokens and grows to `whole`."""
    vocabulary, hidden = model.get_input_embeddings().weight.shape
    reading = (
        prompt * (hidden * _STATES_FOR_EACH_TOKEN + prompt * _MASKS_FOR_EACH_PROMPT) * model.dtype.itemsize
    )
    row = whole * token_bytes + reading + vocabulary * _BYTES_FOR_EACH_LOGIT
    most = _MOST_ON_A_CPU if model.device.type == "cpu" else _MOST_ON_A_GPU
    return min(max(int(_SHARE_OF_FREE * free_bytes(model.device) / row), 1), most)


def is_lack_of_memory(error: BaseException) -> bool:
    """Whether an error says that memory ran out. The CPU and Apple's GPU say so only in words."""
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or (
        isinstance(error, RuntimeError)
        and any(words in str(error) for words in ("out of memory", "can't allocate memory", "ALLOC_FAILED"))
    )


@dataclass
class Width:
    """The largest number of rows in a batch. It is halved whenever memory runs out."""

    rows: int

    def attempt(self, rows: int, work: Callable[[], Result]) -> Result | None:
        """The result of work on that many rows, or None if memory ran out and fewer should be tried."""
        try:
            return work()
        except (RuntimeError, MemoryError) as error:
            if rows == 1 or not is_lack_of_memory(error):
                raise
        gc.collect()  # Only here, past the handler, has the traceback let go of its tensors.
        self.rows = rows // 2
        log.warning("Memory ran out with %d rows in a batch. Going on with %d.", rows, self.rows)
        return None

    def in_batches(
        self, items: Sequence[Item], work: Callable[[Sequence[Item]], list[Result]]
    ) -> Iterator[Result]:
        """The result for each item, from work on as many at a time as fit."""
        done = 0
        while some := items[done : done + self.rows]:
            if results := self.attempt(len(some), partial(work, some)):
                done += len(some)
                yield from results
