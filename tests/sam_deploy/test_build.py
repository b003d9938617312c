import json
import subprocess

from dormouse_cli import template
from dormouse_cli.generate import layer_resources

UNZIPPED_LIMIT = 262_144_000
TRANSFORM = """
import json, sys
from samtranslator.translator.transform import transform
from samtranslator.yaml_helper import yaml_parse

document = yaml_parse(open("template.yaml").read())
for resource in document["Resources"].values():
    for key in {"CodeUri", "ContentUri"} & resource.get("Properties", {}).keys():
        resource["Properties"][key] = "s3://bucket/key"
json.dump(transform(document, {}, None), open(sys.argv[1], "w"))
"""
IMPORT = """
import importlib, pkgutil, sys

module, _, name = sys.argv[1].rpartition(".")
assert callable(getattr(importlib.import_module(module), name))
package = module.partition(".")[0]
if package != "dormouse_tools":  # What a handler imports only when it needs it.
    for found in pkgutil.walk_packages(sys.modules[package].__path__, package + "."):
        if not found.name.startswith(tuple(sys.argv[2:])):
            importlib.import_module(found.name)
"""


def test_sam_finds_no_fault_in_the_template(sam):
    assert "valid SAM Template" in sam.run("sam", "validate", "--lint").stdout


def test_cfn_lint_finds_no_fault_in_the_transformed_template(sam):
    transformed = sam.folder / "transformed.json"
    sam.run("python", "-c", TRANSFORM, transformed)
    assert "AWS::Lambda::EventSourceMapping" in transformed.read_text()
    resources = json.loads(transformed.read_text())["Resources"]
    layers = {id_: each for id_, each in resources.items() if each["Type"] == "AWS::Lambda::LayerVersion"}
    assert {each["DeletionPolicy"] for each in layers.values()} == {"Delete"}
    # SAM has added a hash to each layer's id, and must have done so in DependsOn too.
    assert (
        sum(each.get("DependsOn") in layers for each in layers.values()) == len(layers) - layer_resources.MAX_PARALLEL
    )
    assert not sam.run("cfn-lint", transformed, check=False).stdout


def test_layers_ship_bytecode_that_a_zip_cannot_make_stale(sam, built):
    layers = list(sam.built.glob("*Layer/python"))
    assert len(layers) >= 3
    for layer in layers:
        compiled = list(layer.rglob("*.cpython-313.pyc"))
        assert len(compiled) == len(list(layer.rglob("*.py")))
        assert {path.read_bytes()[4] for path in compiled} == {1}


def test_the_functions_that_a_person_waits_for_ship_bytecode_too(sam, built):
    for function in ("WebhookFunction", "AgentFunction", "ControlFunction"):
        compiled = list((sam.built / function).rglob("*.pyc"))
        assert len(compiled) == len(list((sam.built / function).rglob("*.py"))) > 10
        assert {(path.suffixes[-2], path.read_bytes()[4]) for path in compiled} == {(".cpython-313", 3)}


def test_each_handler_imports_with_only_its_own_artifact_and_layers_and_fits_lambda(sam, built):
    stack = template.Template(template.load(), "t", "http://127.0.0.1:9", {})
    functions = stack.resources("AWS::Serverless::Function")
    packages = {function["Handler"].rsplit(".", 2)[0] for function in functions.values()}
    for logical_id, function in functions.items():
        layers = [sam.built / name.removeprefix("t-") / "python" for name in function["Layers"]]
        folders = [sam.built / logical_id, *layers]
        size = sum(path.stat().st_size for folder in folders for path in folder.rglob("*") if path.is_file())
        assert size < UNZIPPED_LIMIT, logical_id
        environment = (
            sam.environment | function["Environment"]["Variables"] | {"PYTHONPATH": ":".join(map(str, folders))}
        )
        command = ["python3.13", "-S", "-B", "-P", "-c", IMPORT, function["Handler"]]
        own = function["Handler"].rsplit(".", 2)[0]
        command += [f"{other}." for other in packages if other.startswith(f"{own}.")]  # Checked with their own layers.
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert not done.returncode, f"{logical_id}: {done.stderr}"
