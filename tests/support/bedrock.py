"""The Bedrock side of the model stand-in: the ids, permissions, errors and framing in which InvokeModel differs."""

import base64
import json
import re
import struct
import zlib
from fnmatch import fnmatchcase
from functools import cache

from dormouse_cli import template
from dormouse_cli.local.server import json_response
from dormouse_cli.template import ACCOUNT
from tests.support import model_rules as rules
from tests.support.model_rules import Rejected, require

PATH = re.compile(r"/bedrock/model/(?P<id>.+)/(?P<operation>invoke|invoke-with-response-stream)")
ACTIONS = {"invoke": "bedrock:InvokeModel", "invoke-with-response-stream": "bedrock:InvokeModelWithResponseStream"}
OLD_MODELS = {"anthropic.claude-haiku-4-5-20251001-v1:0": "claude-haiku-4-5"}
MODELS = {f"anthropic.{name}": name for name in rules.MODELS - set(OLD_MODELS.values())} | OLD_MODELS
DESTINATIONS = {"global": [""], "us": ["us-east-1", "us-east-2", "us-west-2"], "eu": ["eu-central-1", "eu-west-3"]}
"""The regions in whose name a profile's model is authorized, beside the one that is called."""
APPLICATION_PROFILE = f"arn:aws:bedrock:us-east-1:{ACCOUNT}:application-inference-profile/a1b2c3d4e5f6"
OLD_VERSION, NEW_VERSION = "bedrock-2023-05-31", "2026-10-21"
DEFERRAL_BETA = "tool-search-tool-2025-10-19"
MAX_REQUEST_BYTES = 20_000_000
MAX_IMAGE_BYTES = 5 * 1024 * 1024
ERROR_TYPES = {
    400: "ValidationException",
    403: "AccessDeniedException",
    404: "ResourceNotFoundException",
    408: "ModelTimeoutException",
    424: "ModelErrorException",
    429: "ThrottlingException",
    503: "ServiceUnavailableException",
}
NO_FORM = (
    "Model use case details have not been submitted for this account. "
    "Fill out the Anthropic use case details form before using the model."
)
NO_SUBSCRIPTION = (
    "Model access is denied due to IAM user or service role is not authorized to perform the required AWS Marketplace "
    "actions (aws-marketplace:ViewSubscriptions, aws-marketplace:Subscribe) to enable access to this model."
)


@cache
def deployed_statements():
    """Returns the statements of the template's Bedrock policy."""
    stack = template.Template(template.load(), "s", "", {"ModelProvider": "bedrock"})
    return stack.properties("BedrockPolicy")["PolicyDocument"]["Statement"]


class Account:
    """An AWS account that has subscribed to nothing. Its callers have the template's policy, unless given another."""

    def __init__(self):
        self.has_sent_form, self.subscriptions, self.statements = True, set(), None

    def allows(self, action, resource, context=None):
        return any(
            action in each["Action"]
            and any(fnmatchcase(resource, pattern) for pattern in _listed(each["Resource"]))
            and each.get("Condition") in (None, {"StringEquals": context})
            for each in (deployed_statements() if self.statements is None else self.statements)
        )

    def admit(self, route, region, body, size):
        """Returns the Messages API request that this call stands for, or raises `Rejected` as Bedrock would."""
        model, resources = _resolve(route["id"], region)
        action = ACTIONS[route["operation"]]
        for resource in resources:
            if not self.allows(action, resource):
                raise Rejected(f"User: a role is not authorized to perform: {action} on resource: {resource}", 403)
        if not self.has_sent_form:
            raise Rejected(NO_FORM, 404)
        if model not in self.subscriptions:
            via = {"aws:CalledViaLast": "bedrock.amazonaws.com"}
            if not all(self.allows(f"aws-marketplace:{each}", "*", via) for each in ("Subscribe", "ViewSubscriptions")):
                raise Rejected(NO_SUBSCRIPTION, 403)
            self.subscriptions.add(model)
        _check_body(body, model, size)
        rest = {name: value for name, value in body.items() if name not in ("anthropic_version", "anthropic_beta")}
        return rest | {"model": MODELS[model], "stream": route["operation"] != "invoke"}


def _listed(value):
    return [value] if isinstance(value, str) else value


def _resolve(id_, region):
    """Returns the foundation model behind an id, and every resource that the caller must be allowed."""
    here = f"arn:aws:bedrock:{region}:{ACCOUNT}:"
    is_application = id_ == APPLICATION_PROFILE and id_.startswith(here)
    profile = "us.anthropic.claude-sonnet-5-6" if is_application else id_.removeprefix(f"{here}inference-profile/")
    require(
        id_.rpartition("foundation-model/")[2] not in MODELS,
        f"Invocation of model ID {id_} with on-demand throughput isn't supported. "
        "Retry your request with the ID or ARN of an inference profile that contains this model.",
    )
    geography, _, model = profile.partition(".")
    is_served = geography in DESTINATIONS and (geography == "global" or region.startswith(geography))
    require(is_served and model in MODELS, "The provided model identifier is invalid.")
    models = [f"arn:aws:bedrock:{each}::foundation-model/{model}" for each in (region, *DESTINATIONS[geography])]
    return model, [id_ if is_application else f"{here}inference-profile/{profile}", *models]


def _check_body(body, model, size):
    require(size <= MAX_REQUEST_BYTES, "Input is too long for requested model.")
    versions = (OLD_VERSION,) if model in OLD_MODELS else (OLD_VERSION, NEW_VERSION)
    require(body.get("anthropic_version") in versions, "Invalid API version")
    for name in body.keys() & {"model", "stream", "cache_control"}:
        raise Rejected(f"{name}: Extra inputs are not permitted")
    require(body.get("max_tokens", 0) >= 1, "max_tokens: range: 1..128,000")  # AWS does not document 0.
    betas = body.get("anthropic_beta", [])
    require(set(betas) <= {DEFERRAL_BETA}, "invalid beta flag")
    for index, tool in enumerate(body.get("tools", ())):
        require("type" not in tool, f"tools.{index}: Input tag '{tool.get('type')}' does not match any expected tag")
        is_allowed = "defer_loading" not in tool or DEFERRAL_BETA in betas
        require(is_allowed, f"tools.{index}.custom.defer_loading: Extra inputs are not permitted")
    for image in rules.images_of(body["messages"]):
        require(image["source"]["type"] == "base64", "URL sources are not supported")
        require(len(image["source"]["data"]) <= MAX_IMAGE_BYTES, "image.source.base64: image exceeds 5 MB maximum")


def error(status, message):
    kind = ERROR_TYPES.get(status, "InternalServerException")
    return json_response({"message": message}, status, {"x-amzn-ErrorType": kind})


def frames(events):
    """Yields the events in AWS's binary event stream, which has no pings and carries an error as an exception."""
    for event in events:
        if event["type"] == "error":
            kind = event["error"]["type"].replace("overloaded_error", "serviceUnavailableException")
            headers = {":message-type": "exception", ":exception-type": kind}
            yield _frame(headers, {"message": event["error"]["message"]})
        elif event["type"] == "noise":
            yield _frame({}, {})[:-4] + bytes(4)
        elif event["type"] != "ping":
            chunk = {"bytes": base64.b64encode(json.dumps(event).encode()).decode()}
            yield _frame({":message-type": "event", ":event-type": "chunk"}, chunk)


def _frame(headers, payload):
    """Encodes one frame of an event stream.

    It has two lengths and their checksum, the headers (7 is the type of a string), the payload, and a checksum of all.
    """
    packed = b"".join(
        struct.pack("B", len(name)) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in (headers | {":content-type": "application/json"}).items()
    )
    body = json.dumps(payload).encode()
    lengths = struct.pack(">II", 16 + len(packed) + len(body), len(packed))
    frame = lengths + struct.pack(">I", zlib.crc32(lengths)) + packed + body
    return frame + struct.pack(">I", zlib.crc32(frame))
