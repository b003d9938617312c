"""The table of who can touch what in `docs/safety.md`, made from the template's roles."""

import re
from collections import defaultdict

from dormouse_cli.local.aws.iam import Permission, permissions_of
from dormouse_cli.template import Json, Template

BEGIN = "<!-- `dormouse gen` writes this table from template.yaml. -->\n"
END = "<!-- End of the table. -->\n"
HEAD = "| What | Read | Change or use |\n|---|---|---|\n"
STACK = "s"
EVERY_PROVIDER = {"ModelProvider": "bedrock", "FallbackProvider": "claude-on-aws"}
READING = re.compile(r"(Get(?!WebIdentity)|BatchGet|Query|List|Filter|Describe|View)")
RESOURCES = (
    (rf"arn:aws:ssm:.*:parameter/dormouse/{STACK}/(.+)", "Secret `{}`"),
    (rf"arn:aws:dynamodb:.*:table/{STACK}-(\w+)Table(?:/index/\w+)?", "Table {}"),
    (rf"arn:aws:s3:::{STACK}-bucket/(.+)", "Bucket `{}`"),
    (rf"arn:aws:s3:::{STACK}-bucket", "Bucket: its objects' names"),
    (rf"arn:aws:sqs:.*:{STACK}[-_](.+?)(?:\.fifo)?", "Queue `{}`"),
    (rf"arn:aws:lambda:.*:function:{STACK}_(.+)", "Function `{}`"),
    (rf"arn:aws:logs:.*:log-group:{STACK}-(\w+):\*", "Log group {}"),
    (rf"arn:aws:iam::\d+:role/{STACK}-(\w+)", "Role {}"),
)
"""The label of each kind of ARN, in the table's order. Any other resource is shown by its service."""


def rewrite(page: str, document: Json) -> str:
    """Returns the page with its table up to date."""
    return f"{page.partition(BEGIN)[0]}{BEGIN}{render(document)}{END}{page.partition(END)[2]}"


def render(document: Json) -> str:
    by_function = _permissions(Template(document, STACK, "", EVERY_PROVIDER))
    cells: dict[tuple[int, str], tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for function, permissions in by_function.items():
        for permission in permissions:
            readers, writers = cells[_row(permission)]
            (readers if READING.match(permission.action.partition(":")[2]) else writers).add(function)
    rows = [
        f"| {label} | {_names(readers, set(by_function))} | {_names(writers, set(by_function))} |\n"
        for (_, label), (readers, writers) in sorted(cells.items())
    ]
    return HEAD + "".join(rows)


def _permissions(template: Template) -> dict[str, list[Permission]]:
    """Returns what each function's role allows, in its own policies and in shared ones."""
    roles = {template.arn(id_): role for id_, role in template.resources("AWS::IAM::Role").items()}
    shared = {template.name(id_): policy for id_, policy in template.resources("AWS::IAM::ManagedPolicy").items()}
    found = {}
    for function in template.resources("AWS::Serverless::Function").values():
        role = roles[function["Role"]]
        policies = [*role.get("Policies", ()), *(shared[name] for name in role["ManagedPolicyArns"])]
        name = function["FunctionName"].removeprefix(f"{STACK}_")
        found[name] = [permission for policy in policies for permission in permissions_of(policy)]
    return found


def _row(permission: Permission) -> tuple[int, str]:
    """Returns the position and the label of the row that a permission belongs in."""
    for position, (pattern, label) in enumerate(RESOURCES):
        if found := re.fullmatch(pattern, permission.resource):
            item = "" if permission.key == "*" else f", item `{permission.key}`"
            return position, label.format(*found.groups()) + item
    return len(RESOURCES), f"Service `{permission.action.partition(':')[0]}`"


def _names(functions: set[str], everyone: set[str]) -> str:
    if len(functions) > len(everyone) / 2:
        return f"All but {', '.join(sorted(everyone - functions))}"
    return ", ".join(sorted(functions))
