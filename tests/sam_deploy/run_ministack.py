"""Runs ministack, corrected where it differs from AWS: `python run_ministack.py LIMITS.json`.

It has the refusals of a new account or a lesser region. The file is read at each request, and may hold `max_memory` and
`has_tenant_isolation`. And it checks a role against the same ARNs as AWS does.
"""

import json
import sys
from pathlib import Path

from ministack.app import main
from ministack.core import iam_actions
from ministack.services.cloudformation import provisioners

LIMITS = Path(sys.argv.pop())
TOO_LARGE = (
    "Resource handler returned message: \"'MemorySize' value failed to satisfy constraint: Member must have value less "
    'than or equal to {} (Service: Lambda, Status Code: 400, Request ID: 1)" (HandlerErrorCode: InvalidRequest)'
)


def checked(handler, place_of_properties):
    """Wraps a resource handler so that it refuses a function that is beyond the limits."""

    def check_and_run(*arguments, **more):
        limits, properties = json.loads(LIMITS.read_text()), arguments[place_of_properties]
        if int(properties.get("MemorySize", 128)) > limits.get("max_memory", 10240):
            raise ValueError(TOO_LARGE.format(limits["max_memory"]))
        if "TenancyConfig" in properties and not limits.get("has_tenant_isolation", True):
            raise ValueError("Refused here.")  # Lambda's wording is not published, so nothing may depend on it.
        return handler(*arguments, **more)

    return check_and_run


def with_arns_as_on_aws(extract):
    """Wraps the function that names a request's resource. ministack's own gets three kinds wrong."""

    def extract_and_correct(service, method, path, headers, body, query, *place):
        arn = extract(service, method, path, headers, body, query, *place)
        if service == "scheduler":
            given = query.get("groupName") or json.loads(body or "{}").get("GroupName", "default")
            return arn.replace(":schedule/default/", f":schedule/{given[0] if isinstance(given, list) else given}/")
        operation = headers.get("x-amz-target", "").rpartition(".")[2]
        if operation == "GetParametersByPath":
            return f"arn:aws:ssm:{':'.join(place)}:parameter{json.loads(body)['Path']}"
        return f"{arn}:log-stream:" if operation == "FilterLogEvents" else arn

    return extract_and_correct


if __name__ == "__main__":
    iam_actions.extract_resource_arn = with_arns_as_on_aws(iam_actions.extract_resource_arn)
    handlers = provisioners._RESOURCE_HANDLERS["AWS::Lambda::Function"]
    handlers |= {"create": checked(handlers["create"], 1), "update": checked(handlers["update"], 2)}
    main()
