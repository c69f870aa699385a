"""Train vessel segmenters on real, synthetic and mixed data, and score them on real photographs."""

import os

# Otherwise albumentations calls PyPI when it is imported.
os.environ.setdefault("NO_ALBUMENTATIONS_UPDATE", "1")
# Otherwise torch's idle threads spin for so long that any other busy process slows training fivefold.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")
