import re
import tomllib
from pathlib import Path

import pytest
import typer

import toikake
from recipes.build import build_model, read_stages
from toikake.cli.main import app
from toikake.core.errors import InputError
from toikake.core.manifest import read_manifest
from toikake.core.models import shipped_model

ROOT = Path(__file__).parents[2]
RECIPE = """
task = "segments"
[every-stage]
seed = 1
[[stage]]
name = "first"
files = ["$DATA/first.jsonl"]
[[stage]]
name = "second"
files = ["$DATA/second.jsonl"]
"""


@pytest.mark.parametrize("task", ["sentences", "segments", "types", "relations", "answers"])
def test_the_recipes_are_calls_that_toikake_takes(task):
    recipe = tomllib.loads((ROOT / "recipes" / f"{task}.toml").read_text())
    assert recipe["task"] == task
    for stage in read_stages(recipe, Path("data"), Path("build")):
        if stage.program != "toikake":
            continue
        command, words = typer.main.get_command(app), [*stage.arguments, "-o", "model"]
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context(task, words)  # raises at an unknown option or a bad value
        assert all((ROOT / f).exists() for f in stage.files() if f.is_relative_to("labels"))


@pytest.mark.parametrize("task", ["types", "relations", "search", "answers"])
def test_a_recipe_names_the_backbone_of_the_shipped_model(task):
    stages = tomllib.loads((ROOT / "recipes" / f"{task}.toml").read_text())["stage"]
    *_teachers, last = (stage["backbone"] for stage in stages if "backbone" in stage)
    assert last == read_manifest(shipped_model(task)).backbone.name


def test_a_build_repeats_only_the_stages_that_changed(tmp_path, write, capfd):
    def label(name, kind):
        segment = {"field": "body", "start": 7, "end": 22, "type": kind}
        write(
            [
                {"body": f"Hello. Quote me a fan. I own {n}.", "segments": [segment]}
                for n in range(30)
            ],
            name,
        )

    def build():
        build_model(tmp_path / "recipe.toml", tmp_path, tmp_path / "build", tmp_path / "model")
        return re.findall(r"(\w+): done before", capfd.readouterr().err)

    (tmp_path / "recipe.toml").write_text(RECIPE)
    label("first.jsonl", "time")
    with pytest.raises(InputError, match=r"missing: .*second\.jsonl"):
        build()
    label("second.jsonl", "no such type")
    with pytest.raises(InputError, match="second: the stage failed"):
        build()
    label("second.jsonl", "time")
    assert build() == ["first"]
    assert build() == ["first", "second"]
    found = toikake.segment(
        "Hello. Quote me a fan. I own 99.", fast=True, models=tmp_path / "model"
    )
    assert [segment.type for segment in found.segments] == ["time"]
    label("first.jsonl", "name")
    assert build() == []
