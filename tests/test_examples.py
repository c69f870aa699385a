import re
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"


def losses(printed, prefix=""):
    return [float(loss) for loss in re.findall(rf"^{prefix}step \d+ loss (\S+)$", printed, re.MULTILINE)]


def assert_learns(series, steps):
    assert len(series) == steps
    assert series[-1] < 0.9 * series[0]


def test_plain_loop(python, run):
    assert run("generate mine --count 2 --size 128 --seed 9") is None
    assert_learns(losses(python(EXAMPLES / "plain_loop.py", "mine", "--steps", 8).stdout), 8)


def test_smp_with_albumentations(python):
    printed = python(EXAMPLES / "smp_albumentations.py", "--steps", 4, "--batch-size", 2).stdout
    assert_learns(losses(printed), 4)


def test_segformer(python, tmp_path):
    arguments = "--steps", 5, "--size", 64, "--batch-size", 2
    printed = python(EXAMPLES / "segformer.py", *arguments, HF_DATASETS_CACHE=str(tmp_path)).stdout
    assert_learns(losses(printed), 5)


def test_two_ranks_see_different_eyes(python):
    launch = "-m torch.distributed.run --standalone --local-addr 127.0.0.1 --nproc-per-node 2"
    printed = python(*launch.split(), EXAMPLES / "distributed.py", "--steps", 8).stdout
    first, second = (losses(printed, f"rank {rank} ") for rank in (0, 1))
    assert_learns(first, 8)
    assert_learns(second, 8)
    assert first != second  # their weights are the same, so their patches differ


def test_feature_matching(python):
    printed = python(EXAMPLES / "feature_matching.py", "--eyes", 3, "--overlap", 0.9).stdout
    counts = [tuple(map(int, found)) for found in re.findall(r"(\d+) of (\d+) matches", printed)]
    right, matches = map(sum, zip(*counts, strict=True))
    assert len(counts) == 3
    assert 30 < 0.5 * matches < right < matches
