"""The steps of `dormouse destroy`."""

import click

from dormouse_cli.connection import no_such_stack
from dormouse_cli.deploy import cleanup, kept_data
from dormouse_cli.deploy.account import BUCKET, DATA, NEVER_WORKED, TABLE, Account, Stack
from dormouse_cli.deploy.deployment import require_dormouse_stack
from dormouse_cli.deploy.sign_of_life import sign_of_life
from dormouse_cli.progress import step

RECOVERY_NOTE = (
    "Before you delete a table by hand, turn its point-in-time recovery off. "
    "Otherwise DynamoDB keeps a backup for 35 days."
)
DOUBTFUL_BUCKET = "The bucket {} has a name that fits, but may be another's. If it is this bot's, delete it in S3."
BACKUP_NOTE = "A new stack starts empty. To take your data to one, run `dormouse backup` first."


def destroy(account: Account, delete_data: bool, yes: bool) -> None:
    """Deletes the stack or, with `delete_data` and no stack, what a deleted one left."""
    with sign_of_life():
        existing = account.settled()
    if existing:
        _delete_stack(account, existing, delete_data, yes)
    elif delete_data:
        _delete_kept_data(account, yes)
    else:
        missing = no_such_stack(account.name, account.id, account.region)
        raise click.ClickException(f"{missing} To delete the data that a deleted one left, add --delete-data.")


def _delete_stack(account: Account, existing: Stack, delete_data: bool, yes: bool) -> None:
    require_dormouse_stack(account.name, existing)
    data = {} if existing.status in NEVER_WORKED else account.resources(*DATA)
    buckets_with_code = cleanup.uploads(account)
    if not yes:
        consequence = (
            "All its data is deleted too."
            if delete_data
            else "Its tables, bucket and named secrets are kept, unless you add --delete-data."
        )
        click.echo(f"{consequence}\n{BACKUP_NOTE}")
        click.confirm(f"Delete {account.name} in account {account.id}, {account.region}?", abort=True)
    step("Deleting")
    with sign_of_life():
        account.delete()
        kept = account.erase(data) if delete_data else _lines(data, account.secrets())
        cleanup.delete_all(account, buckets_with_code)
    click.echo("\n  ".join([f"Deleted {account.name}. Kept:", *kept, "SAM's own bucket, which other stacks may use"]))
    if data and not delete_data:
        command = f"dormouse destroy --stack {account.name} --region {account.region} --delete-data"
        click.echo(f"To delete the data too, run `{command}`.\n{RECOVERY_NOTE}")


def _delete_kept_data(account: Account, yes: bool) -> None:
    (buckets, doubtful), tables, secrets = kept_data.buckets(account), kept_data.tables(account), account.secrets()
    missing = no_such_stack(account.name, account.id, account.region)
    if not tables and not secrets:  # Any application's stack may have a resource called Bucket.
        lines = map(DOUBTFUL_BUCKET.format, [*buckets, *doubtful])
        raise click.ClickException("\n  ".join([f"{missing} No data of a deleted one was found.", *lines]))
    # Buckets go first, so that a run that is broken off leaves the tables by which the next one knows them.
    data = dict.fromkeys(buckets, BUCKET) | dict.fromkeys(tables, TABLE)
    click.echo("\n  ".join([f"{missing} A deleted one left:", *_lines(data, secrets)]))
    if not yes:
        click.confirm("Delete all of these, for good?", abort=True)
    step("Deleting")
    with sign_of_life():
        kept = [*account.erase(data), *map(DOUBTFUL_BUCKET.format, doubtful)]
    click.echo("\n  ".join([f"Deleted the data of {account.name}.{' Kept:' if kept else ''}", *kept]))


def _lines(data: dict[str, str], secrets: list[str]) -> list[str]:
    return [*(f"{kind.removeprefix('AWS::')} {name}" for name, kind in data.items()), *secrets]
