"""Runs ministack with the refusals of a new account or a lesser region: `python limited_ministack.py LIMITS.json`.

The file is read at each request, and may hold `max_memory` and `has_tenant_isolation`.
"""

import json
import sys
from pathlib import Path

from ministack.app import main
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


if __name__ == "__main__":
    handlers = provisioners._RESOURCE_HANDLERS["AWS::Lambda::Function"]
    handlers |= {"create": checked(handlers["create"], 1), "update": checked(handlers["update"], 2)}
    main()
