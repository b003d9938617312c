"""Options that several commands take."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from dormouse_cli.connection import DEFAULT_PORT

F = TypeVar("F", bound=Callable[..., Any])


def _use_region(context: click.Context, option: click.Parameter, region: str | None) -> None:
    if region := region or os.environ.get("AWS_REGION"):  # botocore reads only the other name.
        os.environ.update(AWS_REGION=region, AWS_DEFAULT_REGION=region)


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
region_option = click.option(
    "--region", callback=_use_region, expose_value=False, help="By default, your AWS profile's."
)
tools_option = click.option(
    "--tools", type=click.Path(exists=True, file_okay=False, path_type=Path), help="A folder of your own tools."
)
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True, help="0 picks a free one."
)
data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=".dormouse",
    show_default=True,
    help="Where state is kept between runs.",
)


def stack_options(command: F) -> F:
    """Adds the options that choose a stack: --port, --stack and --region."""
    port = click.option(
        "--port", type=click.IntRange(1, 65535), help=f"A local stack's port.  [default: {DEFAULT_PORT}]"
    )
    return port(click.option("--stack", metavar="NAME", help="A deployed stack's name.")(region_option(command)))
