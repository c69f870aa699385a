"""How the workers of all ranks share a stream out, and count epochs, without talking to each other."""

import os
from typing import Any, NamedTuple

import torch
from torch.utils.data import IterableDataset, get_worker_info

from ..settings.checks import SettingError, check_integer
from ..workers.threads import MAX_WORKERS

MAX_EPOCH = 2**23 - 1


class Turn(NamedTuple):
    """This worker makes every `stride`th piece of the epoch, from piece `first` on."""

    epoch: int
    first: int
    stride: int


class SharedStream(IterableDataset):
    """A stream that starts a new epoch each time it is iterated."""

    def __init__(self) -> None:
        # Workers are copies that die with the epoch, so the count lives in shared memory, a slot each.
        self._epochs = torch.zeros(MAX_WORKERS, dtype=torch.int64).share_memory_()
        self._inherited_rank: tuple[int, int] | None = None

    def set_epoch(self, epoch: int) -> None:
        """Choose the epoch of the next iteration, as after a restart. Epochs advance by themselves."""
        self._epochs.fill_(check_integer("epoch", epoch, 0, MAX_EPOCH))

    def _rank_and_world(self) -> tuple[int, int]:
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            return torch.distributed.get_rank(), torch.distributed.get_world_size()
        if self._inherited_rank and get_worker_info():
            return self._inherited_rank
        return int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))

    def _take_turn(self) -> Turn:
        info = get_worker_info()
        worker, workers = (info.id, info.num_workers) if info else (0, 1)
        if workers > MAX_WORKERS:
            raise SettingError(f"num_workers must be at most {MAX_WORKERS}, not {workers}")
        epoch = int(self._epochs[worker])
        self._epochs[worker::workers] = epoch + 1  # all slots move on, however many workers there are
        rank, world = self._rank_and_world()
        return Turn(epoch, worker * world + rank, workers * world)

    def __getstate__(self) -> dict[str, Any]:
        # A spawned worker has no process group to ask.
        return {**vars(self), "_inherited_rank": self._rank_and_world()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._epochs.share_memory_()
