"""The layers' order, and what makes SAM build one again. tests/sam_deploy runs SAM on them."""

import re
from collections import Counter

from dormouse_cli import project, template
from dormouse_cli.generate import layer_resources

ROOT = template.default_path().parent


def test_layers_are_published_a_few_at_a_time_and_the_setup_functions_first():
    resources = template.load()["Resources"]
    after = {id_: each.get("DependsOn") for id_, each in resources.items() if each["Type"].endswith("LayerVersion")}
    first = {id_ for id_, other in after.items() if other is None}
    assert len(first) == layer_resources.MAX_PARALLEL
    assert len(set(after.values()) & after.keys()) == len(after) - len(first)
    assert {"CoreLayer", *(each["Ref"] for each in resources["SetupFunction"]["Properties"]["Layers"])} <= first


def test_the_owners_layer_changes_no_other(tmp_path):
    project.assemble(tmp_path / "project", None)
    (custom := tmp_path / "project/layers/custom").mkdir()
    (custom / "requirements.txt").touch()
    usual, with_custom = layer_resources.render(ROOT), layer_resources.render(tmp_path / "project")
    assert "ContentUri: layers/custom" in with_custom.removeprefix(usual)
    assert with_custom.startswith(usual)


def test_a_shared_script_invalidates_the_layers_that_it_builds(tmp_path):
    def changed_by(script):
        before = layer_resources.checksums(root)
        with (root / "layers" / script).open("a") as file:
            file.write("# A change.\n")
        return {path.parent.name for path, text in layer_resources.checksums(root).items() if text != before[path]}

    root = project.assemble(tmp_path / "project", None).parent
    assert changed_by("programs.py") == {"workspace"}
    assert changed_by("build_layer.py") == changed_by("Makefile") == set(layer_resources.names(root))


def pinned():
    """Returns each name and version that a layer ships."""
    text = "".join(path.read_text() for path in ROOT.glob("layers/*/requirements.txt"))
    return set(re.findall(r"(?m)^([\w-]+)==(\S+)", text))


def test_no_layer_has_a_package_that_changes_how_botocore_connects():
    assert {"botocore", "awscrt", "urllib3-future"} & {name for name, _ in pinned()} == {"botocore"}


def test_layers_that_ship_the_same_package_have_the_same_version():
    """Lambda unpacks a function's layers into one folder, where two versions' files would mix."""
    versions = Counter(name for name, _ in pinned())
    assert [name for name, count in versions.items() if count > 1] == []
