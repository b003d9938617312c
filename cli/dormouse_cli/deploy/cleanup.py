"""Deleting the code that a stack no longer uses: versions of its layers, and what SAM uploaded for it."""

import contextlib
import json
import re
from collections.abc import Collection, Iterator

import click
from botocore.exceptions import ClientError

from dormouse_cli import template
from dormouse_cli.deploy.account import Account
from dormouse_cli.generate import layer_resources

LAYER = "AWS::Lambda::LayerVersion"

Uploads = dict[str, set[str]]
"""The keys in each bucket."""


def uploads(account: Account) -> Uploads:
    """Returns the objects that the stack's template refers to, under the prefix that is the stack's own."""
    keys: Uploads = {}
    with _warn_on_refusal():
        found = account.client("cloudformation").get_template(StackName=account.name, TemplateStage="Original")
        for bucket, key in re.findall(rf"s3://([\w.-]+)/({account.name}/\w+)", json.dumps(found.get("TemplateBody"))):
            keys.setdefault(bucket, set()).add(key)
    return keys


def delete_unused(account: Account) -> None:
    """Deletes old code after a deployment. What the stack uses is kept, since the next upgrade may roll back to it."""
    with _warn_on_refusal():
        _delete_layers(account, keep=account.resources(LAYER))
    with _warn_on_refusal():
        for bucket, keys in uploads(account).items():
            _delete_uploads(account, bucket, keep=keys)


def delete_all(account: Account, buckets: Collection[str]) -> None:
    """Deletes all of a deleted stack's code."""
    with _warn_on_refusal():
        _delete_layers(account, keep=())
    with _warn_on_refusal():
        for bucket in buckets:
            _delete_uploads(account, bucket, keep=())


def _delete_layers(account: Account, keep: Collection[str]) -> None:
    """Deletes the versions of the stack's layers, except `keep`.

    CloudFormation deletes the versions that it replaces, but not those that an earlier release told it to retain.
    """
    functions = account.client("lambda")
    for name in [*layer_resources.names(template.default_path().parent), layer_resources.CUSTOM]:
        layer = f"{account.name}_{name}"
        with contextlib.suppress(functions.exceptions.ResourceNotFoundException):
            pages = functions.get_paginator("list_layer_versions").paginate(LayerName=layer)
            for version in [each for page in pages for each in page["LayerVersions"]]:
                if version["LayerVersionArn"] not in keep:
                    functions.delete_layer_version(LayerName=layer, VersionNumber=version["Version"])


def _delete_uploads(account: Account, bucket: str, keep: Collection[str]) -> None:
    """Deletes the objects that are named as SAM names them, except `keep`.

    It deletes by version, since SAM's bucket keeps a deleted object.
    """
    s3, by_sam = account.client("s3"), re.compile(rf"{account.name}/[0-9a-f]{{32}}(\.template)?")
    pages = s3.get_paginator("list_object_versions").paginate(Bucket=bucket, Prefix=f"{account.name}/")
    for each in [each for page in pages for each in (*page.get("Versions", ()), *page.get("DeleteMarkers", ()))]:
        if by_sam.fullmatch(each["Key"]) and each["Key"] not in keep:
            s3.delete_object(Bucket=bucket, Key=each["Key"], VersionId=each["VersionId"])


@contextlib.contextmanager
def _warn_on_refusal() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        click.echo(f"Some old code could not be deleted, and still takes up storage: {error}", err=True)
