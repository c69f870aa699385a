"""What a network is asked for. A task turns labels into targets, logits into answers, answers into scores."""

from benchmarks_seg.tasks.artery_vein import ArteryVein
from benchmarks_seg.tasks.base import Task
from benchmarks_seg.tasks.disc_cup import DiscCup
from benchmarks_seg.tasks.landmarks import Landmarks
from benchmarks_seg.tasks.vessels import Vessels

TASKS: dict[str, Task] = {
    "vessels": Vessels(),
    "artery-vein": ArteryVein(),
    "disc-cup": DiscCup(),
    "landmarks": Landmarks(),
}
