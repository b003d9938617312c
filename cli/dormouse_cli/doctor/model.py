"""Checks of the models, which the agent's function carries out."""

from dormouse_cli.connection import Connection
from dormouse_cli.doctor.finding import Findings, failed, ok, warning

NEW_KEY = "Run `dormouse secret set ANTHROPIC_API_KEY`."
DOWN = "See the provider's status page, and check the server's URL. `FallbackModel` names one that takes over."
REPORT = "If this is Anthropic's own API, please report it. Another server may simply lack this."
FAULTS = {
    "NO_KEY": ("there is no key", NEW_KEY),
    "BAD_KEY": ("the key is refused", NEW_KEY),
    "NO_ACCESS": (
        "AWS refuses the call",
        "For Bedrock, try the model in its console's playground, which shows what is missing. For Claude on AWS, "
        "check AnthropicWorkspaceId and run `aws iam enable-outbound-web-identity-federation` once.",
    ),
    "NO_CREDIT": ("the account is out of credit", "Add credit, or raise its limit, in the provider's console."),
    "NO_MODEL": (
        "there is no such model",
        "Choose another where it is set: /model in a chat, /model all, /events model, agents.json, or "
        "`dormouse deploy --set Model=ID` (or CheapModel).",
    ),
    "CAPPED": ("a spending cap is reached", "Raise it with /budget, or wait."),
    "OUTAGE": ("the server does not answer", DOWN),
    "CUT_OFF": ("the answer broke off", DOWN),
    "UNEXPECTED": ("not so", REPORT),
}


def model(connection: Connection, depth: str = "models") -> Findings:
    """Asks the agent's function for a check of this depth, and explains each fault."""
    for each in connection.invoke("agent", {"v": 1, "checkup": depth})["findings"]:
        subject, fault = each["subject"], each["fault"]
        if fault is None:
            yield ok(f"{subject} answers." if depth == "models" else f"{subject}.")
        elif fault == "NO_PRICE":
            yield warning(f"{subject} answers, but has no known price, so it counts as dear.", "Add it to prices.json.")
        else:
            what, fix = FAULTS.get(fault, ("the request is rejected", REPORT))
            if advice := each.get("advice"):
                what, fix = "AWS refuses the call", advice
            detail = f" ({each['detail']})" if each["detail"] else ""
            yield failed(f"{subject}: {what}{detail}.", fix)


def assumptions(connection: Connection) -> Findings:
    """Checks Dormouse's assumptions about Anthropic's API with real calls."""
    return model(connection, "live")
