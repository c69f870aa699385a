"""How the workers of all ranks share a stream out, and count epochs, without talking to each other."""

import os
from typing import Any, NamedTuple

import torch
from torch.utils.data import IterableDataset, get_worker_info

from ..settings.checks import SettingError, check_integer
from ..workers.threads import MAX_WORKERS
from .epochs import EpochSlots

MAX_EPOCH = 2**23 - 1


class Turn(NamedTuple):
    """This worker makes every `stride`th piece of the epoch, from piece `first` on.

    It leaves out its first `done` items, which a resumed run has seen.
    """

    epoch: int
    first: int
    stride: int
    done: int = 0


class SharedStream(IterableDataset):
    """A stream that starts a new epoch each time it is iterated."""

    def __init__(self) -> None:
        self._epochs = EpochSlots(MAX_WORKERS)  # a slot a worker
        self._inherited_rank: tuple[int, int] | None = None
        self._chosen: int | None = None  # by `set_epoch`, since a trainer last spoke
        self._lead: int | None = None  # of our epoch over a trainer's
        self._resumed: tuple[int, int, int] | None = None  # an epoch, its batches done, and their size

    def set_epoch(self, epoch: int) -> None:
        """Choose the epoch of the next iteration. Epochs advance by themselves, so call it after a restart.

        Args:
            epoch: The number of the epoch, from 0 to 2**23 - 1.
        """
        self._chosen, self._resumed = check_integer("epoch", epoch, 0, MAX_EPOCH), None
        self._epochs.own().fill_(self._chosen)
        for stream, _ in self._inner_streams():
            stream.set_epoch(epoch)

    def follow(self, epoch: int) -> None:
        """Keep in step with a training framework's count of epochs. You do not need to call this yourself.

        Args:
            epoch: The framework's epoch. If `set_epoch` chose another, the stream counts on from that one.
        """
        epoch = check_integer("epoch", epoch, 0, MAX_EPOCH)
        if self._chosen == self._next_epoch():
            self._lead = self._next_epoch() - epoch
        self._chosen, self._lead = None, self._lead or 0
        self._epochs.own().fill_(max(epoch + self._lead, 0))
        for stream, _ in self._inner_streams():
            stream.follow(epoch)

    def resume(self, epoch: int, batches: int, batch_size: int) -> None:
        """Continue from the middle of an epoch. Under Lightning, this is called for you.

        Args:
            epoch: The training framework's epoch.
            batches: How many batches of that epoch this rank has already used.
            batch_size: How many items of this stream make one batch.
        """
        for stream, size in self._inner_streams():
            stream.resume(epoch, batches, size)
        if self._lead is not None and epoch == batches == 0:  # a further trainer gets new eyes
            self._lead = self._next_epoch()
        self.follow(epoch)
        self._resumed = self._next_epoch(), batches, batch_size

    def _inner_streams(self) -> list[tuple["SharedStream", int]]:
        """The streams that this one draws on, each with the items that it gives to one of ours."""
        return []

    def _next_epoch(self) -> int:
        return int(self._epochs.own()[0])

    def _rank_and_world(self) -> tuple[int, int]:
        inherited = self._inherited_rank if get_worker_info() else None
        environment = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
        return _place_in_group() or inherited or environment

    def _take_turn(self) -> Turn:
        info = get_worker_info()
        worker, workers = (info.id, info.num_workers) if info else (0, 1)
        if workers > MAX_WORKERS:
            raise SettingError(f"num_workers must be at most {MAX_WORKERS}, not {workers}")
        slots = self._epochs.own()
        epoch, done = int(slots[worker]), 0
        slots[worker::workers] = epoch + 1  # all slots move on, however many workers there are
        if self._resumed and self._resumed[0] == epoch:
            # A DataLoader asks worker 0 first, so that one takes over from the worker that was next.
            _, batches, batch_size = self._resumed
            rounds, worker = divmod(batches + worker, workers)
            done = rounds * batch_size
        rank, world = self._rank_and_world()
        return Turn(epoch, worker * world + rank, workers * world, done)

    def __getstate__(self) -> dict[str, Any]:
        # A spawned worker has no process group to ask.
        return {**vars(self), "_inherited_rank": _place_in_group()}


def _place_in_group() -> tuple[int, int] | None:
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return torch.distributed.get_rank(), torch.distributed.get_world_size()
    return None
