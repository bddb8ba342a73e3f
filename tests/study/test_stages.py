"""What dvc.yaml declares."""

import pytest
import yaml
from support import ROOT

STAGES = {
    name: stage.get("do", stage)
    for name, stage in yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"].items()
}
FETCHED_ONCE = ("snapshot", "sequences")


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_depends_on_the_source_unless_it_loads_a_model_or_records_a_server(name):
    source = [path for path in STAGES[name].get("deps", []) if "src" in path]
    assert source == ([] if name.startswith("features") or name in FETCHED_ONCE else ["${src}"])


@pytest.mark.parametrize("name", ["release", "report"])
def test_a_stage_that_renders_depends_on_the_templates(name):
    assert "templates" in STAGES[name]["deps"]
