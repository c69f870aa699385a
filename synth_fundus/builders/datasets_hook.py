"""Makes `datasets.load_dataset("synth_fundus")` work.

`datasets` has no plug-in mechanism, so this wraps the one function that resolves a name. Every other
name passes straight through. The wrapping waits until `datasets` is imported, before or after us.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import wrapt

from ..settings.checks import SettingError
from . import collation

NAME = "synth_fundus"


def install() -> None:
    wrapt.register_post_import_hook(_wrap, "datasets")
    collation.install()


def _wrap(datasets: ModuleType) -> None:
    for module in (datasets.load, datasets.inspect):
        wrapt.wrap_function_wrapper(module, "dataset_module_factory", _resolve)


def _resolve(
    original: Callable[..., Any], _instance: None, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    if (args[0] if args else kwargs.get("path")) != NAME:
        return original(*args, **kwargs)
    if kwargs.get("revision") is not None:
        raise SettingError(
            "revision has no meaning for synth_fundus: install the package version that you want"
        )
    from datasets.load import DatasetModule

    return DatasetModule(f"{NAME}.builders.hugging_face", hash=None, builder_kwargs={"dataset_name": NAME})
