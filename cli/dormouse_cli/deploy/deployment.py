"""The steps of `dormouse deploy`. Whatever can be checked is checked before anything is built or changed."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import click
from botocore.exceptions import ClientError

from dormouse.credentials import parameter_store
from dormouse.runtime.aws import error_code
from dormouse.speech.endpoints import Service
from dormouse.telegram.menu import ALLOWED_UPDATES, MAX_CONNECTIONS
from dormouse_cli import project
from dormouse_cli.bot_client import BotApiError, BotClient
from dormouse_cli.deploy import cleanup, credentials, memory, parameters, sam, speech, trial
from dormouse_cli.deploy.account import NEVER_WORKED, Account, Stack
from dormouse_cli.deploy.sam_log import SamLog
from dormouse_cli.deploy.sign_of_life import sign_of_life
from dormouse_cli.local import options as local_options
from dormouse_cli.progress import step
from dormouse_cli.speech import keys

KEY = "AnthropicApiKey"
LOG_FILE = "sam.log"


@dataclass
class Deployment:
    """One run of `dormouse deploy`, with the options that it was given."""

    account: Account
    given: parameters.Parameters
    rotate: Collection[str]
    tools: Path | None
    no_tools: bool
    take_over: bool
    verbose: bool = False

    def run(self) -> Stack:
        account = self.account
        with sign_of_life():
            found = account.settled()
        live = found if found and found.status not in NEVER_WORKED else None
        if live:
            require_dormouse_stack(account.name, live)
        action = f"Upgrading {account.name} in" if live else f"Deploying {account.name} to"
        step(f"{action} account {account.id}, {account.region}")
        changes = parameters.gather(self.given, live.parameters if live else None, self.rotate, account.quota())
        changes = self._checked(speech.without_local_servers(changes, self.given), live)
        speech_keys = {} if live else speech.first_keys(changes, local_options.parameters())
        if not live:
            changes |= self._try_account(int(_effective(changes, live)[memory.PARAMETER]))
        self._build_and_deploy(changes, live)
        stack = account.stack()
        assert stack
        self._store_speech_keys(changes, speech_keys)
        step("Deleting old code, and checking the webhook")
        with sign_of_life():
            cleanup.delete_unused(account)
            self._repair_webhook(stack)
        return stack

    def _try_account(self, asked: int) -> parameters.Parameters:
        """Runs the trial stack. Returns the account's cap on memory, if it is under `asked` megabytes."""
        step("Trying the account and the region with a small stack, which takes a minute or two")
        with sign_of_life():
            size = trial.run(self.account.name, asked)
        for warning in trial.speech_warnings(self.account.region):
            click.echo(warning, err=True)
        if size == asked:
            return {}
        click.echo(f"This account does not allow a function {asked} MB. Going on with {size} MB at most.", err=True)
        return {memory.PARAMETER: str(size)}

    def _build_and_deploy(self, changes: parameters.Parameters, live: Stack | None) -> None:
        """Runs SAM. If the account refuses the functions' memory, it deploys once more, with less."""
        folder, tools = sam.folder_of(self.account.name), self._tools(live)
        secrets = {changes.get(name, "") for name in parameters.SECRETS.values()} - {parameters.NO_KEY}
        log = SamLog(folder / LOG_FILE, secrets, self.verbose)
        step(f"Building. SAM's output goes to {log.path}")
        with sign_of_life():
            source = project.assemble(folder / "project", tools)
        sam.build(source, folder, log)
        failures = self._deploy(folder, changes, log)
        asked = int(_effective(changes, live)[memory.PARAMETER])
        if size := memory.size_under_cap(failures or (), asked):
            step(f"This account does not allow a function {asked} MB. Deploying again, with {size} MB at most")
            failures = self._deploy(folder, changes | {memory.PARAMETER: str(size)}, log)
        if failures is not None:
            raise log.failure("The deployment failed. Mend this, and run it again.", failures)

    def _deploy(self, folder: Path, changes: parameters.Parameters, log: SamLog) -> list[str] | None:
        """Deploys the build.

        Returns None if it worked, or else CloudFormation's reasons: none if SAM failed before it.
        """
        account = self.account
        found = account.settled()
        if found and found.status in NEVER_WORKED:
            step("Clearing away the first deployment, which failed")
            with sign_of_life():
                account.delete()
        is_live = found and found.status not in NEVER_WORKED
        step(f"Uploading the code and {'updating' if is_live else 'creating'} the stack")
        before = account.last_event()
        if sam.deploy(folder, account.name, account.region, changes, log):
            return None
        with sign_of_life():
            return account.failures(after=before) if account.settled() else []

    def _checked(self, changes: parameters.Parameters, live: Stack | None) -> parameters.Parameters:
        """Returns the changes with a token and a key that work, and prints the other parameters that change."""
        changes = changes | self._working_token(changes, live) | self._working_key(changes, live)
        for name, value in changes.items():
            if name not in parameters.SECRETS.values():
                click.echo(f"{name}: {value}", err=True)
        return changes

    def _working_token(self, changes: parameters.Parameters, live: Stack | None) -> parameters.Parameters:
        """Returns the new token, if there is one, once Telegram has accepted it."""
        if not changes.get("BotToken"):
            return {}
        api_url, own_api = _effective(changes, live)["TelegramApiUrl"], live.outputs.get("ApiId") if live else None

        def check(token: str) -> None:
            click.echo(f"Bot: @{credentials.check_token(api_url, token, own_api, self.take_over)}", err=True)

        return {"BotToken": credentials.accepted("BotToken", changes["BotToken"], check)}

    def _working_key(self, changes: parameters.Parameters, live: Stack | None) -> parameters.Parameters:
        """Returns the new key, if there is one or the model's server asks for one, once the server has accepted it."""
        effective = _effective(changes, live)
        url, key = effective["AnthropicBaseUrl"], changes.get(KEY, parameters.NO_KEY)
        if key == parameters.NO_KEY:
            if not parameters.uses_key(effective) or url.rstrip("/") == parameters.ANTHROPIC_URL:
                return {}
            if live and KEY not in changes:
                before = _effective({}, live)
                if parameters.uses_key(before) and before["AnthropicBaseUrl"] == url:
                    return {}
                key = self._stored_key()
            if not credentials.needs_new_key(url, key):
                return {}
            key = parameters.ask(KEY)
        is_usual = effective["ModelProvider"] == "anthropic"
        model = effective["Model" if is_usual else "FallbackModel"] or effective["Model"]
        return {KEY: credentials.accepted(KEY, key, lambda each: credentials.check_key(url, each, model))}

    def _stored_key(self) -> str:
        try:
            return self._stored(parameter_store.ANTHROPIC_KEY)
        except ClientError as error:
            if error_code(error) != "ParameterNotFound":
                raise
            return parameters.NO_KEY

    def _stored(self, secret: str) -> str:
        name = f"/dormouse/{self.account.name}/{secret}"
        found = self.account.client("ssm").get_parameter(Name=name, WithDecryption=True)
        return parameter_store.decode(found["Parameter"]["Value"])

    def _store_speech_keys(self, changes: parameters.Parameters, found: dict[Service, str]) -> None:
        for service, key in found.items():
            keys.store(self.account.client("ssm"), self.account.name, service, key, changes[f"{service.parameter}Url"])
        for note in speech.key_notes(self.account.name, changes, found):
            click.echo(note, err=True)

    def _tools(self, live: Stack | None) -> Path | None:
        """Returns the folder of the owner's tools, if any. An upgrade never drops them unasked."""
        if self.tools or self.no_tools or not live or "CustomTools" not in live.outputs:
            return self.tools
        if not (folder := Path(live.outputs["CustomTools"])).is_dir():
            raise click.ClickException(f"This stack has tools from {folder}. Give --tools DIR, or --no-tools.")
        click.echo(f"Tools: {folder}", err=True)
        return folder

    def _repair_webhook(self, stack: Stack) -> None:
        """Points the bot's webhook at the stack. CloudFormation sets it only when something about it has changed."""
        token, secret = self._stored(parameter_store.BOT_TOKEN), self._stored(parameter_store.WEBHOOK_SECRET)
        bot, wanted = BotClient(stack.parameters["TelegramApiUrl"], token), stack.outputs["WebhookUrl"]
        try:
            if (url := bot.call("getWebhookInfo")["url"]) == wanted:
                return
            if url and not self.take_over:
                raise click.ClickException("Deployed, but the bot now sends its messages elsewhere. Add --take-over.")
            options = {"allowed_updates": ALLOWED_UPDATES, "max_connections": MAX_CONNECTIONS}
            bot.call("setWebhook", url=wanted, secret_token=secret, **options)
        except BotApiError as error:
            raise click.ClickException(f"Deployed, but Telegram says: {error}. Run `dormouse doctor`.") from None


def _effective(changes: parameters.Parameters, live: Stack | None) -> parameters.Parameters:
    """Returns every parameter as it will be after these changes."""
    return parameters.defaults() | (live.parameters if live else {}) | changes


def require_dormouse_stack(name: str, stack: Stack) -> None:
    """Raises unless the stack is a Dormouse."""
    if not {"BotToken", "CheapModel"} <= stack.parameters.keys():
        raise click.ClickException(f"The stack {name} is not a Dormouse. Choose another --stack.")
