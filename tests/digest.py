"""Prints a digest of a spread of samples, for comparing processes and versions."""

import hashlib
import json

from synth_fundus import generate
from synth_fundus.labels.table import PICTURES
from synth_fundus.settings.config import SETTINGS

CASES = [
    *({"index": index} for index in range(6)),
    *({"index": index, "preset": "paper"} for index in range(3)),
    *(
        {"disease": name, "disease_share": 1, "severity": 1}
        for name in SETTINGS["disease"].metadata["choices"]
    ),
    dict.fromkeys(("tortuous_share", "beading_share", "young_share", "artefact_share"), 1),
    {"seed": 2**63 - 1, "split": "test", "size": 64},
    {"seed": 1, "size": (301, 777), "label_style": "traced", "jpeg_share": 1},
    {"seed": 2, "split": "validation", "size": (1500, 1700), "jpeg_share": 0},
]

digest = hashlib.sha256()
for case in CASES:
    sample = generate(**case)
    for array in (*(getattr(sample, name) for name in PICTURES), *sample.graph.values()):
        digest.update(array.tobytes())
    digest.update(json.dumps(sample.record()).encode())
print(digest.hexdigest())
