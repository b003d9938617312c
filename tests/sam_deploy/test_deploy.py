import contextlib
import re
import time

import httpx
import pytest

from dormouse_cli import template
from tests.sam_deploy.deployment import Deployment
from tests.sam_deploy.mcp_servers import use_servers
from tests.support.every_tool import EveryToolCheck
from tests.support.harness import Reader, wait_until
from tests.support.model import KEY


@pytest.fixture
def deployment(ministack, built):
    with contextlib.closing(Deployment(ministack)) as deployment:
        yield deployment


def test_a_wrong_token_fails_the_deployment_with_a_sentence(deployment):
    given = ["BotToken=123:wrong", "AnthropicApiKey=none", f"TelegramApiUrl={deployment.telegram.url}"]
    given.append(f"AnthropicBaseUrl={deployment.model.url}")
    done = deployment.deploy("--stack-name", "wrong", "--parameter-overrides", *given, check=False)
    assert done.returncode
    pages = deployment.sam.client("cloudformation").get_paginator("describe_stack_events").paginate(StackName="wrong")
    events = [event for page in pages for event in page["StackEvents"]]
    assert any("does not accept the bot token" in event.get("ResourceStatusReason", "") for event in events)
    assert not deployment.parameters("wrong")


def test_a_guided_deployment_is_claimed_talked_to_updated_and_deleted(deployment):
    telegram_state, sam = deployment.telegram_state, deployment.sam
    urls = [f"TelegramApiUrl={deployment.telegram.url}", f"AnthropicBaseUrl={deployment.model.url}"]
    urls.append(f"AllowPrivateHosts={deployment.site.authority}")
    # Stack name, region and the two secrets; Enter for the other parameters and three questions;
    # then yes to each route's having no IAM authentication.
    functions = template.Template(template.load(), "dormouse", "", {}).resources("AWS::Serverless::Function")
    routes = [e for each in functions.values() for e in each.get("Events", {}).values() if e["Type"] == "HttpApi"]
    defaults = [""] * (len(template.load()["Parameters"]) - 2 + 3)
    answers = ["", "", telegram_state.token, KEY, *defaults, *["y"] * len(routes), *[""] * 5]
    deployment.deploy("--guided", "--parameter-overrides", *urls, answers="\n".join(answers))
    assert telegram_state.token not in deployment.config.read_text()
    assert KEY not in deployment.config.read_text()
    assert set(deployment.parameters("dormouse").values()) == {"SecureString"}
    assert {command["command"] for command in telegram_state.commands} >= {"start", "help"}

    [stack] = sam.client("cloudformation").describe_stacks(StackName="dormouse")["Stacks"]
    outputs = {output["OutputKey"]: output["OutputValue"] for output in stack["Outputs"]}
    link = outputs["Link"]
    deployment.import_routes("Api", outputs["ApiId"])
    deployment.import_routes("CanvasApi", outputs["CanvasApiId"])
    owner = Reader(telegram_state, 4242, "Ada", time.sleep)
    deployment.deliver(owner.say("/start guess"), until="no owner yet")
    deployment.deliver(owner.say(f"/start {link.partition('?start=')[2]}"), until="You are now my owner")
    deployment.warm_tools()
    means = deployment.deliver, deployment.put_object, deployment.site, deployment.answer_of
    EveryToolCheck(deployment.model, owner, *means).run()
    page = re.search(r"with the link: \S+/(\w{64})", "".join(map(str, deployment.model.requests)))[1]
    served = httpx.get(
        f"{sam.endpoint}/_aws/execute-api/{outputs['CanvasApiId']}/$default/{page}", trust_env=False, timeout=30
    )
    assert served.text.endswith("<h1>Plan</h1>")
    use_servers(deployment, owner, outputs["ApiId"])

    deployment.deploy("--parameter-overrides", "Model=claude-opus-5-6", "Timezone=Asia/Tokyo", *urls)
    deployment.model.will("Still here")
    deployment.deliver(owner.say("And now?"), until="Still here")
    assert deployment.model.requests[-1]["model"] == "claude-opus-5-6"
    assert not deployment.model.rejections

    deployment.answer_of("agent", {"tool": "reminder_set", "arguments": {"text": "Tea", "in_seconds": 3000}})
    scheduler = sam.client("scheduler")
    wait_until(
        lambda: scheduler.list_schedules(GroupName="dormouse", NamePrefix="reminder-")["Schedules"], "a schedule"
    )
    swept = sam.client("lambda").invoke(FunctionName="dormouse_reminders", Payload=b'{"v": 1, "kind": "sweep"}')
    assert "FunctionError" not in swept, swept["Payload"].read()
    assert not re.findall(".*AccessDenied.*", (sam.folder / "ministack.log").read_text())

    sam.client("cloudformation").delete_stack(StackName="dormouse")
    wait_until(lambda: not deployment.parameters("dormouse"), "the secrets to be deleted")
    assert (telegram_state.webhook, telegram_state.commands) == ({}, [])
    assert any(
        "MemoryTable" in name and name.startswith("dormouse")
        for name in sam.client("dynamodb").list_tables()["TableNames"]
    )
