"""The one way from a seed to a sample."""

from dataclasses import asdict, dataclass
from typing import Any

from . import anatomy, render
from .anatomy.choices import draw_choices
from .kernels.streams import Stream
from .labels import geometry, regions, vessels
from .paper import anatomy as paper_anatomy
from .paper import appearance as paper_appearance
from .paper.preset import PRESET as PAPER_PRESET
from .render.photograph import Photograph
from .sample import Sample
from .settings.checks import check_choice, check_integer
from .settings.config import SPLITS, Config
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
        index = check_integer("index", index)
        photograph = self.photograph(index)
        choices = photograph.scene.choices
        metadata = {
            "seed": self.seed,
            "split": self.split,
            "index": index,
            "generator_version": GENERATOR_VERSION,
            "preset": self.preset,
            "label_style": self.config.label_style,
            "eye": choices.eye,
            "centre": choices.centre,
            "conditions": list(photograph.scene.conditions),
            "parameters": dict(choices.drawn),
            "um_per_pixel": geometry.um_per_pixel(photograph),
        }
        return Sample(
            image=photograph.image,
            vessels=vessels.vessels(photograph),
            fov=regions.fov(photograph),
            artery_vein=vessels.artery_vein(photograph),
            disc_cup=regions.disc_cup(photograph),
            lesions=regions.lesions(photograph),
            disc_xy=geometry.disc_xy(photograph),
            fovea_xy=geometry.fovea_xy(photograph),
            graph=geometry.graph(photograph),
            metadata=metadata,
        )

    def photograph(self, index: int) -> Photograph:
        """The image without its labels, by the preset's method."""
        config, stream = self.config, Stream(self.seed, self.split, index)
        choices = draw_choices(self.preset, config, stream)
        if self.preset == "paper":
            return paper_appearance.render(*paper_anatomy.draw_scene(config, choices, stream), config.size)
        return render.render(*anatomy.draw_scene(config, choices, stream), config.size)


def generate(
    seed: int = 0, index: int = 0, split: str = "train", preset: str = "realistic", **settings: Any
) -> Sample:
    """Make one photograph with its labels. Any field of `Config` is a keyword, such as `size=(584, 565)`."""
    return Source.checked(seed, split, preset, settings).sample(index)
