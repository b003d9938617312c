"""Saves a stack's tables and files into an archive."""

from pathlib import Path

from botocore.exceptions import ClientError

from dormouse import clock
from dormouse.configuration.access import ACCESS, Access
from dormouse.credentials import named_secrets
from dormouse.runtime import aws, env_vars
from dormouse.storage import config_table
from dormouse_cli.backup import archive, layout, stores
from dormouse_cli.progress import counted

CHUNK_BYTES = 1 << 20


def save(path: Path) -> archive.Manifest:
    manifest = archive.Manifest(
        created=int(clock.now()),
        stack=env_vars.STACK(),
        bot_id=config_table.read(config_table.BotIdentity, config_table.BOT).id,
        owner_id=config_table.read(Access, ACCESS).owner_id,
        secrets=list(named_secrets.listed()),
    )
    with archive.writing(path, manifest) as writer:
        for kind in layout.table_schemas():
            if env_vars.table(kind).optional():  # The stack may be older than this command.
                items = (item for item in stores.items(kind) if not layout.is_stack_specific(kind, item))
                writer.add_table(kind, counted(items, kind))
        # Files come last, since a file is stored before the item that names it.
        skipped = (*layout.DERIVED_FILES, *layout.OWN_FILES)
        for key in counted([key for key in stores.file_keys() if not key.startswith(skipped)], "files"):
            try:
                response = aws.client("s3").get_object(Bucket=env_vars.BUCKET(), Key=key)
            except ClientError as error:
                if aws.error_code(error) != "NoSuchKey":
                    raise
            else:
                writer.add_file(key, response["ContentType"], response["Body"].iter_chunks(CHUNK_BYTES))
    return manifest
