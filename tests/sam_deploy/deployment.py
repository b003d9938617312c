"""A stack in ministack, with the stand-ins that it talks to."""

import json
import re
import shutil

import httpx

from dormouse_cli import template
from dormouse_cli.local.server import Server
from dormouse_cli.local.store import Store
from dormouse_cli.local.telegram.api import BotApi
from dormouse_cli.local.telegram.state import BOT, TelegramState
from tests.sam_deploy.conftest import ROOT
from tests.support.harness import wait_until
from tests.support.model import Model
from tests.support.site import Site


class Deployment:
    """One stack that SAM deploys, with its own stand-ins for Telegram, the model and a web site."""

    def __init__(self, sam, name="dormouse"):
        self.name = name
        self.sam, self.model, self.telegram_state = sam, Model(), TelegramState(Store(None))
        self.site = Site()
        self.telegram = Server(BotApi(self.telegram_state))
        self.config = shutil.copy(ROOT / "samconfig.toml", sam.folder / "samconfig.toml")

    def close(self):
        self.site.close()
        self.telegram.close()
        self.model.server.close()

    def deploy(self, *options, **how):
        built = self.sam.built / "template.yaml"
        return self.sam.run("sam", "deploy", "-t", built, "--config-file", self.config, *options, **how)

    def import_routes(self, api, api_id):
        """Creates an HTTP API's routes, as API Gateway's import would.

        ministack ignores the OpenAPI body that SAM gives the API.
        """
        gateway = self.sam.client("apigatewayv2")
        stack = template.Template(template.load(), self.name, "", {})
        for function in stack.resources("AWS::Serverless::Function").values():
            for event in function.get("Events", {}).values():
                if event["Type"] == "HttpApi" and event["Properties"]["ApiId"] == stack.name(api):
                    found = self.sam.client("lambda").get_function_configuration(FunctionName=function["FunctionName"])
                    integration = gateway.create_integration(
                        ApiId=api_id,
                        IntegrationType="AWS_PROXY",
                        IntegrationUri=found["FunctionArn"],
                        PayloadFormatVersion=event["Properties"]["PayloadFormatVersion"],
                    )
                    route = "{Method} {Path}".format(**event["Properties"])
                    gateway.create_route(
                        ApiId=api_id, RouteKey=route, Target=f"integrations/{integration['IntegrationId']}"
                    )

    def warm_tools(self):
        """Starts each tool function that has more than two layers.

        ministack unpacks every layer at a cold start, which on a busy computer outlasts a call's time to begin.
        """
        functions = self.sam.client("lambda")
        stack = template.Template(template.load(), self.name, "", {})
        for each in stack.resources("AWS::Serverless::Function").values():
            if re.search("_(tool|iso)_", each["FunctionName"]) and len(each["Layers"]) > 2:
                tenant = {"TenantId": "4242"} if "TenancyConfig" in each else {}
                functions.invoke(FunctionName=each["FunctionName"], Payload=b'{"v": 1, "warm": true}', **tenant)

    def answer_of(self, function, event):
        reply = self.sam.client("lambda").invoke(FunctionName=f"{self.name}_{function}", Payload=json.dumps(event))
        assert "FunctionError" not in reply, reply["Payload"].read()
        return json.load(reply["Payload"])

    def put_object(self, key, data):
        found = self.sam.client("cloudformation").describe_stack_resource(
            StackName=self.name, LogicalResourceId="Bucket"
        )
        self.sam.client("s3").put_object(Bucket=found["StackResourceDetail"]["PhysicalResourceId"], Key=key, Body=data)

    def post(self, update):
        """Posts an update to the webhook as Telegram would, after checking that it is refused without the secret."""
        api_id = self.telegram_state.webhook["url"].removeprefix("https://").partition(".")[0]
        url = f"{self.sam.endpoint}/_aws/execute-api/{api_id}/$default/telegram"
        headers = {"X-Telegram-Bot-Api-Secret-Token": self.telegram_state.webhook["_secret"]}
        assert httpx.post(url, json=update, trust_env=False, timeout=30).status_code == 401
        assert httpx.post(url, json=update, headers=headers, trust_env=False, timeout=30).status_code == 200

    def deliver(self, update, until):
        """Posts an update, and waits for a reply that holds `until`.

        With None, it waits for the model's script to end.
        """
        messages = self.telegram_state.messages[(update.get("callback_query") or update)["message"]["chat"]["id"]]
        last = max(messages)
        self.post(update)

        def replies():
            later = [m for n, m in list(messages.items()) if n > last]
            return [m for m in later if m["from"] == BOT and until in (m.get("text") or "")]

        wait_until(replies if until else lambda: not self.model.script, f"a reply with {until!r}")

    def parameters(self, stack):
        """Returns the type of each of a stack's SSM parameters, by name."""
        found = self.sam.client("ssm").get_parameters_by_path(Path=f"/dormouse/{stack}", Recursive=True)
        return {each["Name"].rpartition("/")[2]: each["Type"] for each in found["Parameters"]}
