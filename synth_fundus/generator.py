"""The one way from a seed to a sample: an eye, a camera, and the photograph that one takes of the other."""

from dataclasses import asdict, dataclass
from typing import Any

from . import render
from .anatomy import camera as realistic_camera
from .anatomy import eye as realistic_eye
from .kernels.streams import Stream
from .paper import anatomy as paper_anatomy
from .paper import appearance as paper_appearance
from .paper.preset import PRESET as PAPER_PRESET
from .paper.tissue import PaperTissue
from .sample import Sample
from .scene.camera import Camera
from .scene.eye import Eye
from .scene.origin import Origin
from .settings.checks import SettingError, check_choice, check_integer
from .settings.config import CAMERA_SETTINGS, SPLITS, Config, ranged_settings
from .settings.config_file import read_settings
from .settings.presets import PRESETS
from .version import GENERATOR_VERSION

PRESETS["paper"] = PAPER_PRESET


@dataclass(frozen=True)
class Source:
    """An endless numbered series of samples. With the generator version, it is all that decides them."""

    seed: int
    split: str
    preset: str
    config: Config

    @classmethod
    def checked(cls, seed: int, split: str, preset: str, settings: dict[str, Any]) -> "Source":
        if "config" in settings:
            settings = dict(settings)
            settings = read_settings(settings.pop("config")) | settings
        config = Config.from_preset(preset, **settings)
        return cls(check_integer("seed", seed), check_choice("split", split, SPLITS), preset, config)

    def identity(self) -> dict[str, Any]:
        """All that decides the pixels, ready for JSON."""
        return {"generator_version": GENERATOR_VERSION, **asdict(self)}

    def sample(self, index: int) -> Sample:
        return photograph(self.eye(index), self.camera(index))

    def eye(self, index: int) -> Eye:
        draw = paper_anatomy.draw_eye if self.preset == "paper" else realistic_eye.draw_eye
        stream, drawn, origin = self._begin(index, of_camera=False)
        return draw(self.config, drawn, stream).drawn_as(origin)

    def camera(self, index: int) -> Camera:
        draw = paper_anatomy.draw_camera if self.preset == "paper" else realistic_camera.draw_camera
        stream, drawn, origin = self._begin(index, of_camera=True)
        return draw(self.config, drawn, stream).drawn_as(origin)

    def _begin(self, index: int, of_camera: bool) -> tuple[Stream, dict[str, float], Origin]:
        """The origin holds `drawn`, which drawing leaves as the settings came out."""
        index = check_integer("index", index)
        stream = Stream(self.seed, self.split, index)
        names = [name for name in ranged_settings(self.preset) if (name in CAMERA_SETTINGS) == of_camera]
        drawn = {name: stream.branch(name).uniform(*getattr(self.config, name)) for name in names}
        return (
            stream,
            drawn,
            Origin(self.seed, self.split, index, self.preset, self.config.shot * of_camera, drawn),
        )


def generate(
    seed: int = 0, index: int = 0, split: str = "train", preset: str = "realistic", **settings: Any
) -> Sample:
    """Make one photograph with its labels. The same arguments always give the same sample.

    Args:
        seed: An integer from 0 to 2**63 - 1 that chooses an endless series of samples.
        index: The position of the sample in that series, from 0 to 2**63 - 1.
        split: `"train"`, `"validation"` or `"test"`. The three splits share no eye.
        preset: The name of the preset that supplies the default settings. See docs/settings.md#presets.
        **settings: Any field of `Config`, such as `size=(584, 565)`, which overrides the preset.
            `config="camera.toml"` reads settings from a file, and the other keywords override those.

    Returns:
        A `Sample`.

    Raises:
        SettingError: An argument is unknown or outside its limits.
    """
    return Source.checked(seed, split, preset, settings).sample(index)


def draw_eye(
    seed: int = 0, index: int = 0, split: str = "train", preset: str = "realistic", **settings: Any
) -> Eye:
    """Draw the eye that `generate` photographs when it is given the same arguments.

    Args:
        seed: The integer that chooses the series of samples.
        index: The position of the sample in that series.
        split: `"train"`, `"validation"` or `"test"`.
        preset: The name of the preset that supplies the default settings.
        **settings: Any setting that `generate` takes. Settings of the camera do not affect the eye.

    Returns:
        An `Eye`, which you can change and pass to `photograph`.
    """
    return Source.checked(seed, split, preset, settings).eye(index)


def draw_camera(
    seed: int = 0,
    index: int = 0,
    shot: int | None = None,
    split: str = "train",
    preset: str = "realistic",
    **settings: Any,
) -> Camera:
    """Draw the camera that `generate` uses when it is given the same arguments.

    Args:
        seed: The integer that chooses the series of samples.
        index: The position of the sample in that series.
        shot: The number of the photograph. Each shot has its own gaze, light and noise. `None` means
            shot 0, unless a config file names another.
        split: `"train"`, `"validation"` or `"test"`.
        preset: The name of the preset that supplies the default settings.
        **settings: Any setting that `generate` takes. Settings of the eye do not affect the camera.

    Returns:
        A `Camera`, which you can change and pass to `photograph`.
    """
    return Source.checked(seed, split, preset, settings | ({} if shot is None else {"shot": shot})).camera(
        index
    )


def photograph(
    eye: Eye, camera: Camera, size: int | tuple[int, int] | None = None, label_style: str | None = None
) -> Sample:
    """Photograph any eye with any camera. This step makes no random choice.

    Args:
        eye: An `Eye` from `draw_eye`, or a changed copy of one.
        camera: A `Camera` from `draw_camera`, or a changed copy of one.
        size: The size in pixels, as one integer or as (height, width), with each side from 64 to 4096.
            The default is the size that the camera was drawn with.
        label_style: `"exact"` or `"traced"`. The default is the style that the camera was drawn with.

    Returns:
        A `Sample`.
    """
    for name, given, kind in (("eye", eye, Eye), ("camera", camera, Camera)):
        if not isinstance(given, kind):
            raise SettingError(f"{name} must be what draw_{name} returns, not a {type(given).__name__}")
    if changes := {
        name: value for name, value in (("size", size), ("label_style", label_style)) if value is not None
    }:
        camera = camera.replace(**changes).drawn_as(camera.origin)
    return Sample((paper_appearance if isinstance(eye.tissue, PaperTissue) else render).render(eye, camera))
