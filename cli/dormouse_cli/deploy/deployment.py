"""The steps of `dormouse deploy`. Whatever can be checked is checked before anything is built or changed."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import click

from dormouse.credentials import parameter_store
from dormouse.speech.endpoints import Service
from dormouse.telegram.menu import ALLOWED_UPDATES, MAX_CONNECTIONS
from dormouse_cli import project
from dormouse_cli.bot_client import BotApiError, BotClient
from dormouse_cli.deploy import cleanup, credentials, memory, parameters, sam, speech, trial
from dormouse_cli.deploy.account import NEVER_WORKED, Account, Stack
from dormouse_cli.local import options as local_options
from dormouse_cli.progress import step
from dormouse_cli.speech import keys


@dataclass
class Deployment:
    """One run of `dormouse deploy`, with the options that it was given."""

    account: Account
    given: parameters.Parameters
    rotate: Collection[str]
    tools: Path | None
    no_tools: bool
    take_over: bool

    def run(self) -> Stack:
        account = self.account
        step(f"Deploying {account.name} to account {account.id}, {account.region}")
        found = account.settled()
        live = found if found and found.status not in NEVER_WORKED else None
        if live:
            require_dormouse_stack(account.name, live)
        given = self.given if live else self._try_account()
        changes = parameters.gather(given, live.parameters if live else None, self.rotate, account.quota())
        changes = speech.without_local_servers(changes, given)
        self._check(changes, live)
        speech_keys = {} if live else speech.first_keys(changes, local_options.parameters())
        folder = sam.folder_of(account.name)
        source = project.assemble(folder / "project", self._tools(live))
        step("Building")
        sam.build(source, folder)
        failures = self._deploy(folder, changes)
        asked = int((parameters.defaults() | (live.parameters if live else {}) | changes)[memory.PARAMETER])
        if size := memory.size_under_cap(failures or (), asked):
            step(f"This account does not allow a function {asked} MB. Deploying again, with {size} MB at most")
            failures = self._deploy(folder, changes | {memory.PARAMETER: str(size)})
        if failures is not None:
            raise click.ClickException("\n".join(["The deployment failed. Mend this, and run it again.", *failures]))
        stack = account.stack()
        assert stack
        self._store_speech_keys(changes, speech_keys)
        cleanup.delete_unused(account)
        self._repair_webhook(stack)
        return stack

    def _try_account(self) -> parameters.Parameters:
        """Runs the trial stack. Returns the given parameters, with the account's cap on memory if it has one."""
        asked = int((parameters.defaults() | parameters.checked(self.given, {}))[memory.PARAMETER])
        step("Trying the account and the region with a small stack, which takes a minute or two")
        size = trial.run(self.account.name, asked)
        for warning in trial.speech_warnings(self.account.region):
            click.echo(warning, err=True)
        if size == asked:
            return self.given
        click.echo(f"This account does not allow a function {asked} MB. Going on with {size} MB at most.", err=True)
        return self.given | {memory.PARAMETER: str(size)}

    def _deploy(self, folder: Path, changes: parameters.Parameters) -> list[str] | None:
        """Deploys the build.

        Returns None if it worked, or else CloudFormation's reasons: none if SAM failed before it.
        """
        account = self.account
        found = account.settled()
        if found and found.status in NEVER_WORKED:
            step("Clearing away the first deployment, which failed")
            account.delete()
        step("Upgrading" if found and found.status not in NEVER_WORKED else "Creating the stack")
        before = account.last_event()
        if sam.deploy(folder, account.name, account.region, changes):
            return None
        return account.failures(after=before) if account.settled() else []

    def _check(self, changes: parameters.Parameters, live: Stack | None) -> None:
        """Checks a new token and key, and prints the other parameters that change."""
        effective = parameters.defaults() | (live.parameters if live else {}) | changes
        if token := changes.get("BotToken"):
            own_api = live.outputs.get("ApiId") if live else None
            click.echo(
                f"Bot: @{credentials.check_token(effective['TelegramApiUrl'], token, own_api, self.take_over)}",
                err=True,
            )
        if (key := changes.get("AnthropicApiKey", parameters.NO_KEY)) != parameters.NO_KEY:
            model = (
                effective["Model" if effective["ModelProvider"] == "anthropic" else "FallbackModel"]
                or effective["Model"]
            )
            credentials.check_key(effective["AnthropicBaseUrl"], key, model)
        for name, value in changes.items():
            if name not in parameters.SECRETS.values():
                click.echo(f"{name}: {value}", err=True)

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
        ssm = self.account.client("ssm")
        stored = (
            ssm.get_parameter(Name=f"/dormouse/{self.account.name}/{name}", WithDecryption=True)["Parameter"]["Value"]
            for name in (parameter_store.BOT_TOKEN, parameter_store.WEBHOOK_SECRET)
        )
        token, secret = map(parameter_store.decode, stored)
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


def require_dormouse_stack(name: str, stack: Stack) -> None:
    """Raises unless the stack is a Dormouse."""
    if not {"BotToken", "CheapModel"} <= stack.parameters.keys():
        raise click.ClickException(f"The stack {name} is not a Dormouse. Choose another --stack.")
