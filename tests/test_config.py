import dataclasses
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synth_fundus import Config, SettingError, generate
from synth_fundus.settings.config import RANGED_SETTINGS, SETTINGS


@pytest.mark.parametrize(
    ("keywords", "named"),
    [
        ({"feild_deg": 45}, "did you mean 'field_deg'"),
        ({"zzz": 1}, "unknown setting 'zzz'"),
        ({"preset": "real"}, "preset must be one of realistic"),
        ({"preset": "paper", "tortuosity": 1}, "tortuosity has no meaning in preset"),
        ({"split": "val"}, "split"),
        ({"seed": -1}, "seed"),
        ({"seed": 1.5}, "seed"),
        ({"seed": "0"}, "seed"),
        ({"seed": True}, "seed"),
        ({"seed": None}, "seed"),
        ({"seed": 2**63}, "seed"),
        ({"index": -1}, "index"),
        ({"field_deg": (60, 30)}, "field_deg has a reversed range"),
        ({"haze": float("nan")}, "haze"),
        ({"haze": (0, float("inf"))}, "haze"),
        ({"haze": 10**400}, "haze"),
        ({"haze": "0.1"}, "haze"),
        ({"haze": np.zeros((3, 3))}, "haze"),
        ({"size": 63}, "size"),
        ({"size": (100, 10**6)}, "size"),
        ({"size": (584, 565, 3)}, "size"),
        ({"size": 128.5}, "size"),
        ({"label_style": "rough"}, "label_style"),
    ],
)
def test_bad_input_is_named_in_one_line(keywords, named):
    with pytest.raises(SettingError, match=named) as refusal:
        generate(**keywords)
    assert "\n" not in str(refusal.value)


def test_spellings_of_a_setting_agree():
    plain = Config(size=(128, 128), field_deg=(45.0, 45.0))
    assert Config(size=128, field_deg=45) == plain
    assert Config(size=[np.int32(128), 128], field_deg=np.array([45, 45], np.float32)) == plain
    assert Config(**json.loads(json.dumps(dataclasses.asdict(plain)))) == plain


@given(st.sampled_from(RANGED_SETTINGS), st.floats(0, 0.5), st.floats(0.5, 0.99), st.integers(0, 99))
def test_a_range_bounds_its_own_draw_and_leaves_the_others(name, start, end, index):
    least, most = SETTINGS[name].metadata["limits"]
    low, high = least + start * (most - least), least + end * (most - least)
    # The parameters are as they are in the picture, so each must count there and no disease may change it.
    plain = dict.fromkeys(("disease_share", "tortuous_share", "young_share"), 0)
    plain |= {"size": 64, "beading_share": 1, "jpeg_share": 1, "shot": int(name == "overlap")}
    drawn = generate(0, index, **plain | {name: (low, high)}).metadata["parameters"]
    usual = generate(0, index, **plain).metadata["parameters"]
    assert low <= drawn[name] <= high
    assert name.endswith("_share") or drawn | {name: usual[name]} == usual
