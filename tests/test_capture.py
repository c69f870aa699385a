"""The blur and the JPEG of the camera, against plain references."""

import cv2
import numpy as np
import pytest

from synth_fundus import draw_camera, draw_eye, generate, photograph
from synth_fundus.kernels.lane_access import lane_array
from synth_fundus.render.jpeg import compress
from synth_fundus.render.optics import CHANNEL_BLUR, FILTER_REACH_SIGMAS, defocus, lit_spans
from synth_fundus.render.staging import stage


def rms(a, b):
    return np.sqrt(np.mean(np.square(a.astype(float) - b)))


@pytest.mark.parametrize(
    ("size", "quality"),
    [((584, 565), 82), ((256, 256), 98), ((65, 81), 100), ((130, 64), 10), ((99, 200), 45)],
)
def test_jpeg_is_that_of_libjpeg_but_for_rounding(size, quality):
    original = generate(0, 3, size=size, jpeg_share=0, aperture_fill=1.4).image
    file = cv2.imencode(".jpg", original[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    ours, theirs = original.copy(), cv2.imdecode(file, cv2.IMREAD_COLOR_RGB)
    compress(ours, quality)
    assert rms(ours, original) == pytest.approx(rms(theirs, original), rel=0.03)
    assert rms(ours, theirs) < 2
    for part in (np.s_[0], np.s_[-1], np.s_[:, 0], np.s_[:, -1]):
        assert rms(ours[part], original[part]) == pytest.approx(rms(theirs[part], original[part]), rel=0.25)


@pytest.mark.parametrize(("size", "blur_um"), [((64, 64), 100), ((301, 203), 60), ((602, 900), 100)])
def test_blur_is_a_gaussian_up_to_the_frames_edges(size, blur_um):
    camera = draw_camera(
        size=size, blur_um=blur_um, fringe_um=0, artefact_share=0, aperture_fill=2, field_deg=30
    )
    scene, (height, width) = stage(draw_eye(disease_share=0), camera), size
    light = lane_array(3, height, width)
    light[..., :width] = original = np.random.default_rng(0).random((3, height, width), np.float32)
    defocus(camera.optics, scene.view, lit_spans(scene), light)
    for channel, share in enumerate(CHANNEL_BLUR):
        sigma = share * camera.optics.blur / scene.view.mm_per_px
        side = 2 * int(FILTER_REACH_SIGMAS * sigma + 0.5) + 1
        expected = cv2.GaussianBlur(original[channel], (side, side), sigma, borderType=cv2.BORDER_REPLICATE)
        np.testing.assert_allclose(light[channel, :, :width], expected, atol=1e-4)


def test_dust_at_the_top_of_the_frame_is_as_faint_as_elsewhere():
    eye, camera = draw_eye(), draw_camera(size=200, aperture_fill=1.5, artefact_share=1, jpeg_share=0)
    faint = camera.dust[0]._replace(x=0.0, y=-0.65, radius=0.05, strength=0.01)
    dusty, clean = (photograph(eye, camera.replace(dust=dust)).image for dust in ([faint], []))
    assert np.abs(dusty.astype(int) - clean).max() <= 2
