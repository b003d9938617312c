"""The generated parts of `template.yaml`."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path

from dormouse import i18n
from dormouse.credentials import parameter_store
from dormouse.runtime import env_vars
from dormouse.telegram import menu
from dormouse.tools import grants
from dormouse_cli.generate import layer_resources
from dormouse_cli.generate.discovery import STORAGE, DeclarationError, DiscoveredTool
from dormouse_cli.generate.tool_functions import ToolFunction, functions_of

BEGIN = "  # Layers and tools: written by `dormouse gen`.\n"
END = "  # End of what `dormouse gen` writes.\n"
MAX_PARALLEL = 4  # Lambda throttles the creation of many functions at once.
MEMORY_CAPS = (512, 1024, 1536, 2048)
"""The values of MaxMemory below its default. Each has a condition, since a template cannot compare numbers."""

FUNCTION = """
  {id}Function:
    Type: AWS::Serverless::Function
    DependsOn: {after}
    Properties:
      FunctionName: !Sub ${{AWS::StackName}}_{name}
      CodeUri: functions/tools
      Handler: {handler}
      Role: !GetAtt {role}.Arn
      MemorySize: {memory}
      Timeout: {timeout}
"""
ROLE = """
  {role}:
    Type: AWS::IAM::Role
    DependsOn: {after}
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{{Effect: Allow, Principal: {{Service: lambda.amazonaws.com}}, Action: "sts:AssumeRole"}}]
      ManagedPolicyArns: [!Ref {logs}{more}]
"""
KEYLESS_MODEL_POLICIES = "".join(
    f', !If [Uses{name}, !Ref {name}Policy, !Ref "AWS::NoValue"]' for name in ("Bedrock", "ClaudeOnAws")
)
POLICY = """\
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
"""


def rewrite(template: str, tools: Sequence[DiscoveredTool], root: Path) -> str:
    """Returns the template with its generated section, and the values marked `# gen:`, up to date."""
    layers = layer_resources.names(root)
    section = [layer_resources.render(root)]
    last_functions, last_roles = ["Bot"] * MAX_PARALLEL, ["Bot"] * MAX_PARALLEL
    for function in functions_of(tools).values():
        if unknown := set(function.layers) - set(layers):
            raise DeclarationError(f"{function.name}: there is no folder layers/{min(unknown)}.")
        section += [_function(function, last_functions.pop(0)), _role(function, last_roles.pop(0))]
        last_functions.append(f"{function.logical_id}Function")
        last_roles.append(_role_id(function))
    head, rest = template.split(BEGIN)
    values = {
        "menu": _digest({code: menu.in_language(code) for code in i18n.LANGUAGES}),
        "webhook": _digest([menu.ALLOWED_UPDATES, menu.MAX_CONNECTIONS]),
        "last-tools": f"[{', '.join(dict.fromkeys(last_functions))}]",
    }
    head = re.sub(r"(?m)^( +\w+): .*  # gen:([\w-]+)$", lambda m: f"{m[1]}: {values[m[2]]}  # gen:{m[2]}", head)
    return f"{head}{BEGIN}{''.join(section)}\n{END}{rest.split(END)[1]}"


def _digest(value: object) -> str:
    """Returns a short hash to use as a property.

    CloudFormation calls a custom resource again only if a property changed.
    """
    return json.dumps(hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12])


def _function(function: ToolFunction, after: str) -> str:
    layers = ", ".join(f"!Ref {name.title()}Layer" for name in function.layers)
    optional = {
        f"Layers: [{layers}]": layers,
        f"EphemeralStorage: {{Size: {function.storage}}}": function.storage > STORAGE.start,
        "RecursiveLoop: Allow": any("sqs:SendMessage" in grant.actions for grant in function.grants),
        "TenancyConfig: {TenantIsolationMode: PER_TENANT}": function.isolated,
        "LoggingConfig: {LogGroup: !Ref IsolatedLogs}": function.isolated,
        f"Environment: {{Variables: {{{env_vars.SHARED_TOOLS.name}: {' '.join(function.shared)}}}}}": function.shared,
    }
    fields = vars(function) | {
        "id": function.logical_id,
        "role": _role_id(function),
        "memory": _capped(function.memory),
    }
    text = FUNCTION.format(after=after, **fields)
    return text + "".join(f"      {line}\n" for line, is_needed in optional.items() if is_needed)


def _capped(memory: int) -> str:
    """Returns the template's expression for the lesser of `memory` and MaxMemory."""
    lower = [cap for cap in MEMORY_CAPS if cap < memory]
    return f"!If [MemoryAtMost{lower[-1]}, !Ref MaxMemory, {memory}]" if lower else str(memory)


def _role_id(function: ToolFunction) -> str:
    """Returns the logical id of a function's role.

    It changes with isolation, since a function that is being replaced keeps its old role until it is gone.
    """
    return f"{function.logical_id}IsolatedRole" if function.isolated else f"{function.logical_id}Role"


def _role(function: ToolFunction, after: str) -> str:
    statements = "".join(map(_statement, function.grants))
    asks_model = set(grants.secret(parameter_store.ANTHROPIC_KEY)) <= set(function.grants)
    logs = "IsolatedLogsPolicy" if function.isolated else "LogsPolicy"
    text = ROLE.format(
        role=_role_id(function), after=after, logs=logs, more=KEYLESS_MODEL_POLICIES if asks_model else ""
    )
    return text + POLICY + statements if statements else text


def _statement(grant: grants.Grant) -> str:
    fields = ["Effect: Allow", f"Action: {json.dumps(grant.actions)}", f"Resource: {_arn(grant.resource)}"]
    if grant.keys:
        fields.append(f"Condition: {json.dumps({'ForAllValues:StringLike': {'dynamodb:LeadingKeys': grant.keys}})}")
    return f"              - {{{', '.join(fields)}}}\n"


def _arn(resource: str) -> str:
    """Returns the template's expression for a grant's resource."""
    if whole := re.fullmatch(r"\$\{([\w.]+)\}", resource):
        return f"!GetAtt {whole[1]}"
    quoted = json.dumps(resource)
    return f"!Sub {quoted}" if "${" in resource else quoted
