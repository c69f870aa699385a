"""The one way from a seed to a sample."""

from dataclasses import asdict, dataclass
from typing import Any

from . import anatomy, render
from .anatomy.choices import draw_choices
from .kernels.streams import Stream
from .paper import anatomy as paper_anatomy
from .paper import appearance as paper_appearance
from .paper.preset import PRESET as PAPER_PRESET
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
        config, stream = self.config, Stream(self.seed, self.split, index)
        identity = {
            "seed": self.seed,
            "split": self.split,
            "index": index,
            "generator_version": GENERATOR_VERSION,
            "preset": self.preset,
            "label_style": config.label_style,
        }
        choices = draw_choices(self.preset, config, stream)._replace(identity=identity)
        if self.preset == "paper":
            scene, tissue = paper_anatomy.draw_scene(config, choices, stream)
            return Sample(paper_appearance.render(scene, tissue, config.size))
        return Sample(render.render(*anatomy.draw_scene(config, choices, stream), config.size))


def generate(
    seed: int = 0, index: int = 0, split: str = "train", preset: str = "realistic", **settings: Any
) -> Sample:
    """Make one photograph with its labels. Any field of `Config` is a keyword, such as `size=(584, 565)`."""
    return Source.checked(seed, split, preset, settings).sample(index)
