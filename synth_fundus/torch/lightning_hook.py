"""Makes a stream go on where a Lightning checkpoint stopped.

Lightning tells only a loader's sampler the epoch, and only after the workers have started. So this wraps
the method that each loader passes through before that. Loaders of other data sets are left as they are.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import wrapt

from .turns import SharedStream


def install() -> None:
    for package in ("lightning.pytorch", "pytorch_lightning"):
        wrapt.register_post_import_hook(_wrap, package)


def _wrap(lightning: ModuleType) -> None:
    wrapt.wrap_function_wrapper(lightning.strategies.Strategy, "process_dataloader", _resume)


def _resume(
    original: Callable[..., Any], strategy: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    loader = original(*args, **kwargs)
    stream = getattr(loader, "dataset", None)
    if isinstance(stream, SharedStream) and strategy.lightning_module.trainer.training:
        loop = strategy.lightning_module.trainer.fit_loop
        epochs, batches = loop.epoch_progress.current, loop.epoch_loop.batch_progress
        if epochs.started > epochs.processed and not batches.is_last_batch:
            stream.resume(epochs.processed, batches.current.ready, loader.batch_size or 1)
        else:
            stream.resume(epochs.started, 0, 1)
        loader.sampler.set_epoch = stream.follow
    return loader
