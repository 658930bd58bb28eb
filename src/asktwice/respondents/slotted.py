"""The packed batch of a GPU, and of short rows on a CPU, where a call for each row would cost more than its work.

A layer's keys are one tensor with a slot for each row, and so are its values. The rows always fill the first slots, so
all those under way attend in one call. Every index is sent to the device before the forward pass, which then never
waits for it.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, groupby, pairwise
from typing import Any, NamedTuple

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from asktwice.respondents.exchange import Tokens
from asktwice.respondents.packing import packed_logits, shared_start

_GROWTH = 128  # Slots grow by this many tokens at a time.
_ALIGNMENT = 16  # The fused attention kernel copies a mask whose length is no multiple of this.
# cuDNN is left out, since it plans anew for each shape, and the shapes change at every step.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class _Piece(NamedTuple):
    """The tokens that a row reads in this pass, and the position of the first."""

    tokens: Tokens
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.tokens)

    @property
    def size_class(self) -> int:
        """Pieces of one class differ in length by less than a factor of four."""
        return len(self.tokens).bit_length() // 2


class _Group:
    """Adjacent slots that attend in one call. A shorter piece is padded by repeating its last query."""

    def __init__(self, pieces: Sequence[_Piece], slot: int, offset: int, device: torch.device) -> None:
        sizes, starts = torch.tensor([(len(piece.tokens), piece.start) for piece in pieces]).T
        steps = torch.arange(int(sizes.max()))
        within = torch.minimum(steps, sizes[:, None] - 1)
        self._slots = slice(slot, slot + len(pieces))
        self._length = _rounded_up(max(piece.end for piece in pieces), _ALIGNMENT)
        self._queries = (offset + (sizes.cumsum(dim=0) - sizes)[:, None] + within).to(device)
        self._positions = (starts[:, None] + within).to(device)
        self._real = (steps < sizes[:, None]).flatten().nonzero()[:, 0].to(device)
        self._masks: dict[int, torch.Tensor] = {}

    def attend(self, query: Any, keys: Any, values: Any, scale: float | None) -> torch.Tensor:
        """The output for this group's tokens. It and `query`, which is the whole pass's, are tokens x heads x width."""
        rows, steps = self._queries.shape
        sharing = query.shape[1] // keys.shape[1]
        # Heads that share their keys go as further queries of one head, so the keys are read once and never copied.
        asked = query[self._queries].unflatten(2, (-1, sharing)).transpose(1, 2).flatten(2, 3)
        held = (store[self._slots, :, : self._length] for store in (keys, values))
        mixed = torch.nn.functional.scaled_dot_product_attention(
            asked, *held, self._mask(sharing, query.dtype), scale=scale
        )
        mixed = mixed.unflatten(2, (steps, sharing)).transpose(1, 2).reshape(rows * steps, query.shape[1], -1)
        return mixed if len(self._real) == len(mixed) else mixed[self._real]

    def _mask(self, sharing: int, dtype: torch.dtype) -> torch.Tensor:
        if sharing not in self._masks:
            positions = self._positions[:, :, None].expand(-1, -1, sharing).flatten(1)[:, None, :, None]
            later = torch.arange(self._length, device=positions.device) > positions
            self._masks[sharing] = torch.zeros_like(later, dtype=dtype).masked_fill_(later, -torch.inf)
        return self._masks[sharing]


class _Start(NamedTuple):
    """The first `length` tokens of the row in a slot."""

    slot: int
    length: int


class _Pass(NamedTuple):
    """What each layer does in one forward pass. The indices are rows of tensors on the device."""

    slots: int
    length: int
    moves: tuple[torch.Tensor, ...]  # To which slot, and from which.
    writes: tuple[torch.Tensor, ...]  # The slot and the position of each new token.
    inherited: _Start | None  # What the first new prompt shares with the latest of an earlier pass.
    copies: tuple[torch.Tensor, ...]  # For what new prompts share: to which slot, from which, and where.
    latest: _Start | None  # The last new prompt.
    groups: list[_Group]


class SlottedBatch:
    """A `Batch` that rows can join at any step. A prompt reuses the prefix that it shares with the previous one."""

    logits: torch.Tensor

    def __init__(self, model: Any) -> None:
        self._model = model
        self._rows: list[_Start] = []
        self._stores: dict[tuple[Any, str], torch.Tensor] = {}  # Slots x heads x tokens x width.
        # The latest prompt, and a copy of its keys and values, since its row may end before the next prompt joins.
        self._latest: Tokens = ()
        self._of_latest: dict[tuple[Any, str], torch.Tensor] = {}

    def token_bytes(self) -> int:
        return sum(store[0, :, 0].nbytes for store in self._stores.values())

    def keep(self, rows: list[int]) -> None:
        self._rows = [self._rows[place] for place in rows]

    def advance(self, tokens: list[int], joining: Sequence[Tokens] = ()) -> None:
        going = len(self._rows)
        slots, moves = _closed_up([row.slot for row in self._rows])
        pieces = [_Piece((token,), row.length) for token, row in zip(tokens, self._rows, strict=True)]
        for prompt in joining:
            shared, self._latest = shared_start(prompt, self._latest), prompt
            pieces.append(_Piece(prompt[shared:], shared))
        # New rows take the next slots in order of size, so that pieces of similar size can attend together.
        by_size = sorted(range(going, len(pieces)), key=lambda row: len(pieces[row].tokens))
        slot_of = dict(enumerate(slots)) | {row: slot for slot, row in enumerate(by_size, start=going)}
        self._rows = [_Start(slot_of[row], piece.end) for row, piece in enumerate(pieces)]

        in_slots = [pieces[row] for row in sorted(slot_of, key=slot_of.__getitem__)]
        writes = [(slot, place) for slot, one in enumerate(in_slots) for place in range(one.start, one.end)]
        offsets = [0, *accumulate(len(piece.tokens) for piece in in_slots)]
        new = [_Start(slot_of[row], pieces[row].start) for row in range(going, len(pieces))]
        device = self._model.device
        plan = _Pass(
            slots=len(pieces),
            length=max(piece.end for piece in pieces),
            moves=_columns(moves, device),
            writes=_columns(writes, device),
            inherited=new[0] if new and new[0].length else None,
            copies=_columns(_copies(new), device),
            latest=self._rows[-1] if new else None,
            groups=list(_groups(in_slots, offsets, device)),
        )
        with sdpa_kernel(_KERNELS):
            self.logits = packed_logits(
                self._model,
                [token for piece in in_slots for token in piece.tokens],
                [place for _, place in writes],
                [offsets[row.slot + 1] - 1 for row in self._rows],
                partial(self._attend, plan),
            )

    def _attend(
        self, plan: _Pass, layer: Any, query: Any, key: Any, value: Any, scale: float | None
    ) -> torch.Tensor:
        query, key, value = (part[0].transpose(0, 1) for part in (query, key, value))
        keys, values = self._stored(plan, (layer, "keys"), key), self._stored(plan, (layer, "values"), value)
        mixed = [group.attend(query, keys, values, scale) for group in plan.groups]
        return (torch.cat(mixed) if len(mixed) > 1 else mixed[0])[None]

    def _stored(self, plan: _Pass, name: tuple[Any, str], new: torch.Tensor) -> torch.Tensor:
        """A store, brought up to date with the new keys or values (tokens x heads x width)."""
        store = (
            self._stores[name] if name in self._stores else new.new_zeros(0, new.shape[1], 0, new.shape[2])
        )
        # New room is filled with zeros, because a mask does not hide a stray NaN.
        if (more_slots := plan.slots - store.shape[0]) > 0:
            store = torch.nn.functional.pad(store, (0, 0, 0, 0, 0, 0, 0, more_slots))
        if plan.moves:
            to, source = plan.moves
            store[to, :, : plan.length] = store[source, :, : plan.length]
        if (more_tokens := _rounded_up(plan.length, _GROWTH) - store.shape[2]) > 0:
            store = torch.nn.functional.pad(store[: plan.slots], (0, 0, 0, more_tokens))
        self._stores[name] = store
        slots, places = plan.writes
        store[slots, :, places] = new
        if plan.inherited:
            slot, length = plan.inherited
            store[slot, :, :length] = self._of_latest[name][:, :length]
        if plan.copies:
            to, source, places = plan.copies
            store[to, :, places] = store[source, :, places]
        if plan.latest:
            slot, length = plan.latest
            self._of_latest[name] = store[slot, :, :length].clone()
        return store


def _closed_up(slots: list[int]) -> tuple[list[int], list[tuple[int, ...]]]:
    """Renumber the rows' slots so that they are distinct and have no gaps. Also returns the moves, as (to, from)."""
    count = len(slots)
    staying = {slot: row for row, slot in enumerate(slots) if slot < count}
    gaps = (slot for slot in range(count) if slot not in staying)
    closed = [slot if staying.get(slot) == row else next(gaps) for row, slot in enumerate(slots)]
    return closed, [(to, source) for to, source in zip(closed, slots, strict=True) if to != source]


def _copies(shared: Sequence[_Start]) -> list[tuple[int, ...]]:
    """For each token that a new prompt shares with the new prompt before it: its slot, its source and its position.

    The source is the first slot to hold the token, so that no copy waits for another.
    """
    copies: list[tuple[int, ...]] = []
    sources: list[int] = []
    for before, (slot, length) in pairwise(shared):
        del sources[before.length :]
        sources += [before.slot] * (length - len(sources))
        copies += [(slot, source, place) for place, source in enumerate(sources[:length])]
    return copies


def _groups(pieces: Sequence[_Piece], offsets: Sequence[int], device: torch.device) -> Iterator[_Group]:
    """The pieces, which are in the order of their slots, in runs of similar size."""
    for _, members in groupby(range(len(pieces)), key=lambda slot: pieces[slot].size_class):
        slots = list(members)
        yield _Group([pieces[slot] for slot in slots], slots[0], offsets[slots[0]], device)


def _columns(rows: Sequence[tuple[int, ...]], device: torch.device) -> tuple[torch.Tensor, ...]:
    return torch.tensor(list(zip(*rows, strict=True)), device=device).unbind() if rows else ()


def _rounded_up(number: int, step: int) -> int:
    return -(-number // step) * step
