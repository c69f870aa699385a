"""Prints a digest for each method, of a spread of samples, for comparing processes and versions."""

import hashlib
import json

from synth_fundus import GENERATOR_VERSION, generate
from synth_fundus.labels.table import PICTURES
from synth_fundus.settings.config import SETTINGS

CASES = [
    *({"index": index} for index in range(6)),
    *({"index": index, "preset": "paper"} for index in range(3)),
    {"preset": "paper", "size": (200, 333), "label_style": "traced", "centre": "disc"},
    *(
        {"disease": name, "disease_share": 1, "severity": 1}
        for name in SETTINGS["disease"].metadata["choices"]
    ),
    dict.fromkeys(("tortuous_share", "beading_share", "young_share", "artefact_share"), 1),
    *({"index": grade, "retinopathy_grade": grade, "shot": grade, "overlap": 0.4} for grade in range(5)),
    {"seed": 2**63 - 1, "split": "test", "size": 64},
    {"seed": 1, "size": (301, 777), "label_style": "traced", "jpeg_share": 1},
    {"seed": 2, "split": "validation", "size": (1500, 1700), "jpeg_share": 0},
]

digests = {"paper": hashlib.sha256(), "others": hashlib.sha256()}
for case in CASES:
    sample, digest = generate(**case), digests[case.get("preset", "others")]
    for array in (
        *(getattr(sample, name) for name in PICTURES),
        *sample.graph.values(),
        *sample.instances.values(),
    ):
        digest.update(array.tobytes())
    record = json.dumps(sample.record())
    # Without the version, a digest shows which method a new generator has left as it was.
    digest.update(record.replace(f'"generator_version": {GENERATOR_VERSION}', "").encode())
print(json.dumps({method: digest.hexdigest() for method, digest in digests.items()}))
