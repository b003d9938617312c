"""Parses an HTTP request to AWS as IAM sees it: the caller, the action and the resources."""

import json
import re
from dataclasses import dataclass, field
from typing import Any
from xml.sax.saxutils import escape

from werkzeug import Request, Response

from dormouse_cli.template import ACCOUNT, REGION

REGION_AND_ACCOUNT = f"{REGION}:{ACCOUNT}"
S3_OBJECT_ACTIONS = {"GET": "GetObject", "HEAD": "GetObject", "PUT": "PutObject", "DELETE": "DeleteObject"}
LAMBDA_LISTINGS = {
    "account-settings": "GetAccountSettings",
    "event-source-mappings": "ListEventSourceMappings",
    "functions": "ListFunctions",
}


@dataclass(frozen=True)
class Call:
    """One request to an AWS service."""

    caller: str
    """The caller's access key. A function's is its logical id."""
    service: str
    operation: str
    resources: tuple[str, ...]
    request: Request = field(repr=False)
    body: dict[str, Any] = field(repr=False)

    @property
    def action(self) -> str:
        return f"{self.service}:{self.operation}"

    @property
    def target(self) -> str:
        """The resource's own name, such as a queue's, or `bucket/key`."""
        return self.resources[0].split(":", 5)[-1]

    @property
    def is_multipart(self) -> bool:
        """Whether it begins, adds to, completes or aborts an upload in parts."""
        return self.service == "s3" and _is_multipart(self.request)

    def item_key(self, attribute: str | None) -> str:
        """Returns this attribute's value in the one DynamoDB item that the call names, or else an empty string."""
        return _key_of(self.body.get("Key") or self.body.get("Item"), attribute)

    def item_keys(self, resource: str, attribute: str | None) -> list[str]:
        """Returns this attribute's value in each item of a table that the call names, as `item_key` does for one."""
        if self.operation == "Query":
            names, values = (
                self.body.get("ExpressionAttributeNames", {}),
                self.body.get("ExpressionAttributeValues", {}),
            )
            equal = re.findall(r"([#\w]+) *= *(:\w+)", self.body.get("KeyConditionExpression", ""))
            return [_key_of({names.get(name, name): values.get(value) for name, value in equal}, attribute)]
        if self.operation != "BatchGetItem":
            return [self.item_key(attribute)]
        items = self.body.get("RequestItems", {}).get(resource.rpartition("/")[2], {}).get("Keys") or [None]
        return [_key_of(item, attribute) for item in items]

    def refusal(self, status: int, code: str, message: str) -> Response:
        """Returns an error response in the service's format."""
        if self.service == "s3":
            xml = f"<Error><Code>{code.removesuffix('Exception')}</Code><Message>{escape(message)}</Message></Error>"
            return Response(xml, status, content_type="application/xml")
        body = json.dumps({"__type": code, "message": message})
        return Response(body, status, {"x-amzn-ErrorType": code}, content_type="application/json")


def read(request: Request) -> Call | None:
    """Returns the call that a request makes, or None unless it is signed or presigned with Signature Version 4."""
    presigned = request.args.get("X-Amz-Credential") if request.query_string else None
    credential = presigned or request.headers.get("Authorization", "")
    scope = re.search(r"\b(\w+)/\d{8}/[\w-]+/([\w-]+)/aws4_request", credential)
    if scope is None:
        return None
    caller, service = scope.groups()
    body: dict[str, Any] = {}
    if target := request.headers.get("X-Amz-Target"):
        body = json.loads(request.get_data() or "{}")
        operation, resources = target.rpartition(".")[2], _resources(service, body)
    else:
        operation, resources = _by_path(service, request)
        if service in ("polly", "scheduler"):
            body = json.loads(request.get_data() or "{}")
    return Call(caller, service, operation, tuple(resources), request, body)


def _resources(service: str, body: dict[str, Any]) -> list[str]:
    """Returns the ARNs that a call to a JSON-protocol service acts on."""
    match service, body:
        case "dynamodb", {"TableName": table, "IndexName": index}:
            return [f"arn:aws:dynamodb:{REGION_AND_ACCOUNT}:table/{table}/index/{index}"]
        case "dynamodb", {"TableName": table}:
            return [f"arn:aws:dynamodb:{REGION_AND_ACCOUNT}:table/{table}"]
        case "dynamodb", {"RequestItems": tables}:
            return [f"arn:aws:dynamodb:{REGION_AND_ACCOUNT}:table/{table}" for table in tables]
        case "sqs", {"QueueUrl": url}:
            return [f"arn:aws:sqs:{REGION_AND_ACCOUNT}:{url.rpartition('/')[2]}"]
        case "ssm", {"Name": name} | {"Path": name}:
            return [f"arn:aws:ssm:{REGION_AND_ACCOUNT}:parameter{name}"]
        case "logs", {"logGroupName": name}:
            return [f"arn:aws:logs:{REGION_AND_ACCOUNT}:log-group:{name}:*"]
        case "transcribe", {"TranscriptionJobName": name} if "Media" not in body:  # Starting one takes only "*".
            return [f"arn:aws:transcribe:{REGION_AND_ACCOUNT}:transcription-job/{name}"]
    return ["*"]


def _is_multipart(request: Request) -> bool:
    return request.method in ("POST", "PUT", "DELETE") and ("uploads" in request.args or "uploadId" in request.args)


def _by_path(service: str, request: Request) -> tuple[str, list[str]]:
    """Returns the operation and the ARNs of a call to a REST service."""
    match service, request.path.removeprefix("/").split("/"):
        case "s3", [bucket] | [bucket, ""]:
            return "ListBucket" if request.method == "GET" else "ChangeBucket", [f"arn:aws:s3:::{bucket}"]
        case "s3", _ if _is_multipart(request):
            operation = "AbortMultipartUpload" if request.method == "DELETE" else "PutObject"
            return operation, [f"arn:aws:s3:::{request.path[1:]}"]
        case "s3", _ if request.method in S3_OBJECT_ACTIONS:
            return S3_OBJECT_ACTIONS[request.method], [f"arn:aws:s3:::{request.path[1:]}"]
        case "lambda", [_, "functions", name, "invocations"]:
            return "InvokeFunction", [f"arn:aws:lambda:{REGION_AND_ACCOUNT}:function:{name.rpartition(':')[2]}"]
        case "lambda", [_, "functions", name, "configuration"] if request.method == "GET":
            return "GetFunctionConfiguration", [f"arn:aws:lambda:{REGION_AND_ACCOUNT}:function:{name}"]
        case "lambda", [_, listing] | [_, listing, ""] if request.method == "GET" and listing in LAMBDA_LISTINGS:
            return LAMBDA_LISTINGS[listing], ["*"]
        case "scheduler", ["schedules", name] if request.method in ("POST", "DELETE"):
            group = request.args.get("groupName") or json.loads(request.get_data() or "{}").get("GroupName", "default")
            operation = "CreateSchedule" if request.method == "POST" else "DeleteSchedule"
            return operation, [f"arn:aws:scheduler:{REGION_AND_ACCOUNT}:schedule/{group}/{name}"]
        case "polly", ["v1", "speech"] if request.method == "POST":
            return "SynthesizeSpeech", ["*"]
        case "polly", ["v1", "voices"] if request.method == "GET":
            return "DescribeVoices", ["*"]
    return f"{request.method} {request.path}", ["*"]


def _key_of(item: object, attribute: str | None) -> str:
    value = item.get(attribute) if isinstance(item, dict) else None
    return str(value.get("S") or value.get("N") or "") if isinstance(value, dict) else ""
