"""Reads `template.yaml`, and resolves its references and intrinsic functions as CloudFormation would."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

ACCOUNT = "123456789012"
REGION = "us-east-1"
NO_VALUE = "AWS::NoValue"

Json = dict[str, Any]


class _Loader(yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader):  # type: ignore[misc]
    """A YAML loader that knows CloudFormation's short tags, such as `!Ref`."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        """Refuses a key that is given twice. YAML would let the last win, and the first vanish."""
        keys = [key.value for key, _ in node.value]
        if twice := next((key for key in keys if keys.count(key) > 1), None):
            raise ValueError(f"The template has {twice} twice, from line {node.start_mark.line + 1} on.")
        return super().construct_mapping(node, deep)


def _intrinsic(loader: _Loader, name: str, node: yaml.Node) -> Json:
    is_scalar = isinstance(node, yaml.ScalarNode)
    value = loader.construct_scalar(node) if is_scalar else loader.construct_sequence(node, deep=True)
    return {name if name == "Ref" else f"Fn::{name}": value}


_Loader.add_multi_constructor("!", _intrinsic)


def default_path() -> Path:
    """Returns the clone's template if this runs from a clone, else the copy in the wheel."""
    packaged = Path(__file__).with_name("template.yaml")
    return packaged if packaged.exists() else Path(__file__).parents[2] / "template.yaml"


def load(path: Path | None = None) -> Json:
    return parse((path or default_path()).read_text(encoding="utf-8"))


def parse(text: str) -> Json:
    return dict(yaml.load(text, _Loader))


class Template:
    """A template resolved for one stack, endpoint and set of parameters."""

    def __init__(self, document: Json, stack: str, endpoint: str, parameters: Mapping[str, str]) -> None:
        self.stack = stack
        self._document = document
        self._endpoint = endpoint
        declared = document["Parameters"]
        self._values = {name: str(each.get("Default", "")) for name, each in declared.items()} | dict(parameters)
        for name, each in declared.items():
            if "AllowedPattern" in each and not re.fullmatch(each["AllowedPattern"], self._values[name]):
                rule = each.get("ConstraintDescription", f"must match {each['AllowedPattern']}")
                raise ParameterError(name, rule)
            if self._values[name] not in (allowed := [*map(str, each.get("AllowedValues", [self._values[name]]))]):
                raise ParameterError(name, f"must be one of {', '.join(filter(None, allowed))}")
            if each["Type"] == "Number" and not _is_in_range(self._values[name], each):
                highest = f" to {each['MaxValue']}" if "MaxValue" in each else ""
                raise ParameterError(name, f"must be a number from {each.get('MinValue', 0)}{highest}")
        self._values |= {
            "AWS::StackName": stack,
            "AWS::Region": REGION,
            "AWS::AccountId": ACCOUNT,
            "AWS::Partition": "aws",
            "AWS::NoValue": NO_VALUE,
            "AWS::URLSuffix": "amazonaws.com",
        }

    def resources(self, kind: str) -> dict[str, Json]:
        """Returns the properties of each resource of this type, by logical id. Functions include their `Globals`."""
        return {
            id_: self.properties(id_)
            for id_, each in self._document["Resources"].items()
            if each["Type"] == kind and ("Condition" not in each or self._condition_holds(each["Condition"]))
        }

    def _condition_holds(self, condition: str) -> bool:
        return bool(self._resolve(self._document["Conditions"][condition]))

    def properties(self, logical_id: str) -> Json:
        resource = self._document["Resources"][logical_id]
        own = resource.get("Properties", {})
        is_function = resource["Type"] == "AWS::Serverless::Function"
        return dict(self._resolve(_merge(self._document["Globals"]["Function"], own) if is_function else own))

    def name(self, logical_id: str) -> str:
        """Returns a resource's physical name. Stored data is filed under these names, so they must not change."""
        resource = self._document["Resources"][logical_id]
        properties = resource.get("Properties", {})
        if given := properties.get("FunctionName") or properties.get("QueueName") or properties.get("Name"):
            return str(self._resolve(given))
        generated = f"{self.stack}-{logical_id}"
        if properties.get("FifoQueue"):
            generated += ".fifo"
        return generated.lower() if resource["Type"] == "AWS::S3::Bucket" else generated

    def arn(self, logical_id: str) -> str:
        name, place = self.name(logical_id), f"{REGION}:{ACCOUNT}"
        return {
            "AWS::DynamoDB::Table": f"arn:aws:dynamodb:{place}:table/{name}",
            "AWS::IAM::Role": f"arn:aws:iam::{ACCOUNT}:role/{name}",
            "AWS::Logs::LogGroup": f"arn:aws:logs:{place}:log-group:{name}:*",
            "AWS::S3::Bucket": f"arn:aws:s3:::{name}",
            "AWS::Serverless::Function": f"arn:aws:lambda:{place}:function:{name}",
            "AWS::SQS::Queue": f"arn:aws:sqs:{place}:{name}",
        }[self._document["Resources"][logical_id]["Type"]]

    def queue_url(self, name: str) -> str:
        return f"{self._endpoint}/{ACCOUNT}/{name}"

    def _lookup(self, reference: str) -> str:
        """Returns the value of a parameter, a resource or a resource's attribute."""
        if reference in self._values:
            return self._values[reference]
        if reference.endswith("Api.ApiEndpoint"):
            return self._endpoint
        if reference.endswith(".QueueName"):
            return self.name(reference.removesuffix(".QueueName"))
        if reference.endswith(".Arn"):
            return self.arn(reference.removesuffix(".Arn"))
        is_queue = self._document["Resources"][reference]["Type"] == "AWS::SQS::Queue"
        return self.queue_url(self.name(reference)) if is_queue else self.name(reference)

    def _resolve(self, value: Any) -> Any:
        """Returns a value with every intrinsic function in it worked out."""
        if isinstance(value, dict):
            return self._resolve_mapping(value)
        if isinstance(value, list):
            return [resolved for each in value if (resolved := self._resolve(each)) != NO_VALUE]
        return value

    def _resolve_mapping(self, value: Json) -> Any:
        match value:
            case {"Ref": str(reference)} | {"Fn::GetAtt": str(reference)}:
                return self._lookup(reference)
            case {"Fn::Sub": str(text)}:
                return re.sub(r"\$\{(.+?)\}", lambda found: self._lookup(found[1]), text)
            case {"Fn::If": [str(condition), then, otherwise]}:
                return self._resolve(then if self._condition_holds(condition) else otherwise)
            case {"Condition": str(condition)} if len(value) == 1:
                return self._condition_holds(condition)
            case {"Fn::Equals": [left, right]}:
                return self._resolve(left) == self._resolve(right)
            case {"Fn::Not": [operand]}:
                return not self._resolve(operand)
            case {"Fn::Or": list(operands)}:
                return any(map(self._resolve, operands))
        if any(key.startswith("Fn::") for key in value):
            raise NotImplementedError(f"The local stack cannot work out {value}.")
        return {key: self._resolve(each) for key, each in value.items()}


class ParameterError(ValueError):
    """A parameter's value breaks one of the template's constraints."""

    def __init__(self, name: str, rule: str) -> None:
        super().__init__(f"{name} {rule}.")
        self.name, self.rule = name, rule


def _is_in_range(text: str, parameter: Json) -> bool:
    is_number = re.fullmatch(r"[0-9]+(\.[0-9]+)?", text)
    return bool(is_number and parameter.get("MinValue", 0) <= float(text) <= parameter.get("MaxValue", float(text)))


def _merge(shared: Any, own: Any) -> Any:
    """Merges `Globals` into a function's own properties, as SAM does."""
    if isinstance(shared, dict) and isinstance(own, dict):
        return shared | {key: _merge(shared.get(key), value) for key, value in own.items()}
    return shared + own if isinstance(shared, list) and isinstance(own, list) else own
