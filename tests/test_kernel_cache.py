import shutil
from pathlib import Path

import grimp

import synth_fundus
from synth_fundus.kernels.compiled import KERNEL_PACKAGES

PACKAGE = Path(synth_fundus.__file__).parent
PROBE = """
from .compiled import kernel
from .probe_constant import ANSWER

@kernel
def answer():
    return ANSWER
"""
ASK = "from synth_fundus.kernels.probe import answer; print(answer(), len(answer.stats.cache_hits))"


def test_the_cache_follows_imported_constants_and_mends_itself(python, tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "synth_fundus", ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "kernels/probe.py").write_text(PROBE)

    def ask():
        return python("-Bc", ASK, NUMBA_CACHE_DIR=str(tmp_path / "cache")).stdout.split()

    for constant in "12":
        (copy / "kernels/probe_constant.py").write_text(f"ANSWER = {constant}")
        assert ask() == [constant, "0"]
    for pattern in ("*.nbi", "*.nbc"):
        for path in (tmp_path / "cache").rglob(pattern):
            path.write_bytes(b"")
        assert ask() == ["2", "0"]
    assert ask() == ["2", "1"]


def test_kernels_draw_only_on_the_sources_that_key_the_cache():
    graph = grimp.build_graph("synth_fundus", cache_dir=None)
    compiled = graph.find_modules_that_directly_import("synth_fundus.kernels.compiled")
    sources = compiled.union(*map(graph.find_upstream_modules, compiled))
    assert len(compiled) > 20
    others = {module for module in sources if module.split(".")[1] not in KERNEL_PACKAGES}
    assert others == {"synth_fundus.version"}  # which only the metadata reads


def test_without_the_compiler_a_sample_is_refused_with_the_remedy(python):
    script = "import synth_fundus\ntry: synth_fundus.generate()\nexcept RuntimeError as error: print(error)"
    assert "unset NUMBA_DISABLE_JIT" in python("-c", script, NUMBA_DISABLE_JIT="1").stdout
