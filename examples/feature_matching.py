"""Score OpenCV's feature matching on two photographs of one eye, against the true correspondence."""

import click
import cv2
import numpy as np

import synth_fundus

RIGHT_WITHIN_PX = 3
RATIO_TEST = 0.8


def features(sample: synth_fundus.Sample) -> tuple[np.ndarray, np.ndarray]:
    green = cv2.createCLAHE(4).apply(cv2.GaussianBlur(sample.image[..., 1], (0, 0), 1))
    inside = cv2.erode(sample.fov, np.ones((15, 15)), borderValue=0)
    points, descriptors = cv2.SIFT_create(contrastThreshold=0.015).detectAndCompute(green, inside)
    return np.array([point.pt for point in points]), descriptors


@click.command(help=__doc__)
@click.option("--eyes", default=10)
@click.option("--overlap", default=0.7)
def main(eyes: int, overlap: float) -> None:
    for index in range(eyes):
        first, second = (synth_fundus.generate(0, index, shot=shot, overlap=overlap) for shot in (0, 1))
        (here, described), (there, candidates) = features(first), features(second)
        pairs = cv2.BFMatcher().knnMatch(described, candidates, k=2)
        matches = [best for best, other in pairs if best.distance < RATIO_TEST * other.distance]

        columns, rows = here[[match.queryIdx for match in matches]].round().astype(int).T
        true = synth_fundus.correspondence(first, second)[rows, columns]  # NaN outside the overlap
        errors = np.linalg.norm(there[[match.trainIdx for match in matches]] - true, axis=1)
        print(f"eye {index}: {np.sum(errors < RIGHT_WITHIN_PX)} of {len(matches)} matches are right")


if __name__ == "__main__":
    main()
