"""What a network is asked for. Each task is one file, with its sets, recipes, targets and scores."""

from benchmarks_seg.tasks.artery_vein import ARTERY_VEIN
from benchmarks_seg.tasks.base import Task
from benchmarks_seg.tasks.disc_cup import DISC_CUP
from benchmarks_seg.tasks.landmarks import LANDMARKS
from benchmarks_seg.tasks.lesions import LESIONS
from benchmarks_seg.tasks.vessels import VESSELS

# The first is the default, and each comes after those that it needs.
TASKS: dict[str, Task] = {task.name: task for task in (VESSELS, ARTERY_VEIN, DISC_CUP, LANDMARKS, LESIONS)}
DEFAULT_TASK = next(iter(TASKS))
