"""The builder behind `datasets.load_dataset("synth_fundus")`."""

import inspect
import math
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import as_completed
from dataclasses import replace
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import datasets
import pyarrow as pa
from datasets.exceptions import DatasetGenerationError
from datasets.filesystems import is_remote_filesystem
from datasets.fingerprint import Hasher

from ..generator import Source
from ..labels.table import STORED
from ..settings.checks import SettingError, check_choice, check_integer
from ..settings.config import SPLITS
from ..settings.presets import PRESETS
from ..version import GENERATOR_VERSION
from ..workers.processes import WorkerError, local_processes
from ..workers.threads import ordered_map, usable_cores
from .arrow import features, to_row
from .collation import ImportingText
from .datasets_hook import NAME
from .saving import is_saving
from .spreading import compile_kernels, processes_pay

DEFAULT_NUM_SAMPLES = {"train": 2000, "validation": 200, "test": 200}
MAX_SAMPLES = 10_000_000  # of a split: `datasets` lists every shard up front
# A resumed stream replays its current shard, so shards are small. Nodes share a stream without
# waste only if their number divides that of the shards, so that has many divisors.
MAX_SHARD_SAMPLES, SHARD_MULTIPLE = 16, 48
# At most, of the samples that a process writes to one file: 300 of the default size.
PART_PIXELS = 100_000_000

_BUILDER_ARGUMENTS = set(inspect.signature(datasets.DatasetBuilder.__init__).parameters)


class _Part(NamedTuple):
    samples: int
    size: int  # in bytes
    paths: list[str]
    lengths: list[int]  # of each file, in samples


class SynthFundusBuilder(datasets.ArrowBasedBuilder):
    """Takes `seed`, `num_samples`, `columns`, a preset (as `preset` or `config_name`) and any setting."""

    BUILDER_CONFIGS = tuple(datasets.BuilderConfig(name, f"{GENERATOR_VERSION}.0.0") for name in PRESETS)
    DEFAULT_CONFIG_NAME = "realistic"

    def __init__(
        self,
        *,
        config_name: str | None = None,
        preset: str | None = None,
        seed: int = 0,
        num_samples: int | Mapping[str, int] = DEFAULT_NUM_SAMPLES,
        columns: str | Iterable[str] | None = None,
        **keywords: Any,
    ) -> None:
        if config_name and preset and config_name != preset:
            raise SettingError(f"two presets given, {config_name!r} and {preset!r}: name one")
        if keywords.get("data_dir") or keywords.get("data_files"):
            raise SettingError("synth_fundus reads no files: leave out data_dir and data_files")
        named = [name for name in (config_name, preset, self.DEFAULT_CONFIG_NAME) if name is not None]
        settings = {name: keywords.pop(name) for name in list(keywords) if name not in _BUILDER_ARGUMENTS}
        self._source = Source.checked(seed, "train", named[0], settings)
        self._counts = _check_counts(num_samples)
        self._columns = STORED if columns is None else _check_columns(columns)
        self._storing, self._workers = False, 1
        chosen = keywords.get("features") or features(named[0], self._columns)
        key = Hasher.hash(repr((self._source.identity(), self._counts, chosen)))
        keywords |= {"dataset_name": NAME, "config_name": named[0], "config_id": f"{named[0]}-{key}"}
        super().__init__(**keywords)

    def download_and_prepare(self, *args: Any, num_proc: int | None = None, **kwargs: Any) -> None:
        self._storing, self._workers = True, 1 if num_proc else usable_cores()
        try:
            super().download_and_prepare(*args, num_proc=num_proc, **kwargs)
        except (DatasetGenerationError, OSError) as error:
            wrapped = error.__cause__ or error.__context__
            cause = wrapped if isinstance(wrapped, OSError) else error
            if isinstance(cause, WorkerError):
                raise cause from None
            if not isinstance(cause, OSError):
                raise
            remedy = "free some space, or pass another cache_dir, fewer num_samples or streaming=True"
            raise OSError(
                f"cannot write to {self._cache_dir_root} ({cause.strerror or cause}): {remedy}"
            ) from None
        finally:
            self._storing, self._workers = False, 1

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(
            description=ImportingText("Synthetic retinal photographs with exact labels."),
            features=features(self._source.preset, self._columns),
            license="MIT",
        )

    def _split_generators(self, dl_manager: object) -> list[datasets.SplitGenerator]:
        generators = []
        for split, count in self._counts.items():
            source = replace(self._source, split=split)
            generators.append(datasets.SplitGenerator(split, {"source": source, "shards": _shards(count)}))
            generators[-1].split_info.num_examples = count  # gives the progress bar its end
        return generators

    def _generate_tables(self, source: Source, shards: list[range]) -> Iterator[tuple[int, pa.Table]]:
        def row(index: int) -> tuple[int, pa.Table]:
            return index, to_row(
                source.sample(index), compress=self._storing or is_saving(), columns=self._columns
            )

        return ordered_map(row, chain.from_iterable(shards), self._workers)

    def _prepare_split_single(
        self, gen_kwargs: dict[str, Any], fpath: str, job_id: int, **options: Any
    ) -> Iterator[tuple[int, bool, Any]]:
        """Does the one job of `datasets` as several, each in a process that writes its own files.

        `num_proc` would do so too, but needs a guarded script where processes are spawned, fails in a
        daemon, and leaves its workers running when it is killed.
        """
        count = sum(map(len, gen_kwargs["shards"]))
        is_ours = type(self) is SynthFundusBuilder  # a worker may not be able to import a user's subclass
        if is_remote_filesystem(self._fs) or not (is_ours and processes_pay(count, self._workers)):
            yield from super()._prepare_split_single(gen_kwargs, fpath, job_id=job_id, **options)
            return
        compile_kernels(self._source, self._columns)
        rounds = -(-count * math.prod(self._source.config.size) // (PART_PIXELS * self._workers))
        parts = _ranges(count, min(count, rounds * self._workers))
        jobs = [gen_kwargs | {"shards": [part]} for part in parts]
        with local_processes(min(self._workers, len(jobs)), "pass a small num_proc") as pool:
            tasks = [
                pool.submit(self._write_part, job, fpath, number, options)
                for number, job in enumerate(jobs, start=job_id + 1)
            ]
            for task in as_completed(tasks):
                yield job_id, False, task.result().samples
        written = [task.result() for task in tasks]
        lengths = [length for part in written for length in part.lengths]
        for number, path in enumerate(path for part in written for path in part.paths):
            self._rename(path, _file_of(fpath, job_id, number))
        size = sum(part.size for part in written)
        yield job_id, True, (count, size, self.info.features, len(lengths), lengths, 1, [count])

    def _write_part(self, job: dict[str, Any], fpath: str, job_id: int, options: dict[str, Any]) -> _Part:
        self._workers = 1  # of this process's copy
        try:
            *_, (_, _, result) = super()._prepare_split_single(job, fpath, job_id=job_id, **options)
        except DatasetGenerationError as error:
            raise (error.__cause__ or error) from None  # its cause would not reach the parent
        samples, size, _, files, lengths, *_ = result
        return _Part(samples, size, [_file_of(fpath, job_id, number) for number in range(files)], lengths)


def _file_of(pattern: str, job_id: int, number: int) -> str:
    return pattern.replace("JJJJJ", f"{job_id:05d}").replace("SSSSS", f"{number:05d}")


def _check_columns(columns: str | Iterable[str]) -> tuple[str, ...]:
    names = list(columns) if isinstance(columns, Iterable) and not isinstance(columns, str) else [columns]
    if not names:
        raise SettingError(f"columns is empty: leave it out, or choose from {', '.join(STORED)}")
    return tuple(dict.fromkeys(check_choice("a name in columns", name, STORED) for name in names))


def _check_counts(num_samples: int | Mapping[str, int]) -> dict[str, int]:
    counts = num_samples if isinstance(num_samples, Mapping) else dict.fromkeys(SPLITS, num_samples)
    if not counts:
        raise SettingError("num_samples names no split: give a count, or one for each split that you want")
    for split in counts:
        check_choice("a split in num_samples", split, SPLITS)
    return {
        split: check_integer("num_samples", counts[split], 1, MAX_SAMPLES)
        for split in SPLITS
        if split in counts
    }


def _shards(count: int) -> list[range]:
    return _ranges(count, min(count, SHARD_MULTIPLE * -(-count // (SHARD_MULTIPLE * MAX_SHARD_SAMPLES))))


def _ranges(count: int, number: int) -> list[range]:
    size, larger = divmod(count, number)
    ends = accumulate((size + (shard < larger) for shard in range(number)), initial=0)
    return [range(start, stop) for start, stop in pairwise(ends)]
