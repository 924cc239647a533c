import subprocess
import sys
from importlib.metadata import EntryPoint

import pytest

import pix2act
from pix2act import registry
from pix2act.envs.base import TaskFamily
from pix2act.envs.registry import get_family, resolve_tasks
from pix2act.errors import Pix2ActError


class EmptyFamily(TaskFamily):
    async def create_environment(self, task, resources):
        raise NotImplementedError


def test_a_built_in_name_cannot_be_replaced():
    with pytest.raises(Pix2ActError, match=r"'webshop' is already registered, for .*WebShopFamily"):
        pix2act.register_task_family("webshop", EmptyFamily())
    with pytest.raises(Pix2ActError, match="'paper' is already registered"):
        pix2act.register_suite("paper", ["click-test"])
    assert len(resolve_tasks("paper")) == 59 and not isinstance(get_family("webshop"), EmptyFamily)


def test_a_built_in_backbone_cannot_be_replaced_before_it_is_imported():
    program = "import pix2act; pix2act.register_backbone('compact')(type('Other', (Backbone,), {}))"
    imports = "from pix2act.models.backbone import Backbone; "
    result = subprocess.run([sys.executable, "-c", imports + program], capture_output=True, text=True, check=False)
    assert "'compact' is already registered" in result.stderr


@pytest.mark.parametrize("name", ["", "a:b", "a,b", "a b"])
def test_a_name_that_a_task_list_cannot_hold_is_refused(name):
    with pytest.raises(Pix2ActError, match="name must be non-empty"):
        pix2act.register_task_family(name, EmptyFamily())


def test_a_class_in_place_of_a_family_and_a_string_in_place_of_a_suite_are_refused():
    with pytest.raises(Pix2ActError, match="must be an instance"):
        pix2act.register_task_family("empty", EmptyFamily)
    with pytest.raises(Pix2ActError, match="non-empty list"):
        pix2act.register_suite("one-task", "click-test")


def test_a_broken_plugin_is_named_and_the_others_load(monkeypatch, tmp_path):
    (tmp_path / "working_plugin.py").write_text(f"open({str(tmp_path / 'loaded')!r}, 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    points = [EntryPoint(name, f"{name}_plugin", registry.ENTRY_POINT_GROUP) for name in ("missing", "working")]
    warnings = []
    monkeypatch.setattr(registry, "entry_points", lambda group: points)
    monkeypatch.setattr(registry.log, "warning", lambda message, *values: warnings.append(message % values))
    registry.load_plugins.__wrapped__()
    assert (tmp_path / "loaded").exists()
    assert len(warnings) == 1 and "missing_plugin" in warnings[0] and "ModuleNotFoundError" in warnings[0]
