"""Runs a local stack in a terminal: opens it with plain errors, and keeps it up until the person ends it."""

import contextlib
import logging
import os
import signal
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click

from dormouse.speech import endpoints
from dormouse_cli import project
from dormouse_cli.local import console, options
from dormouse_cli.local.stack import LocalStack, StartError
from dormouse_cli.local.store import StoreError
from dormouse_cli.speech import keys
from dormouse_cli.template import ParameterError


@contextlib.contextmanager
def running(data: Path, port: int, address: str = "127.0.0.1", tools: Path | None = None) -> Iterator[LocalStack]:
    """Yields a stack for the body to start, and then runs it until Ctrl-C or SIGTERM."""
    logging.basicConfig(format="%(asctime)s local        %(message)s", datefmt="%H:%M:%S")
    _clear_aws_settings()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with (
            _project(tools) as source,
            LocalStack(
                options.with_iana_zone(options.parameters()), data, console.show, port, address, source
            ) as stack,
        ):
            _store_speech_keys(stack)
            for warning in stack.warnings:
                click.secho(warning, fg="yellow", err=True)
            yield stack
            while True:
                time.sleep(0.2)  # Any thread may get a signal, but only this one acts on it, once it is awake.
    except ParameterError as error:
        raise click.ClickException(f"{options.variable_for(error.name)} {error.rule}.") from None
    except (StartError, StoreError) as error:
        raise click.ClickException(str(error)) from None
    except KeyboardInterrupt:
        click.echo("Stopped.", err=True)


def _store_speech_keys(stack: LocalStack) -> None:
    given = options.parameters()
    for service in endpoints.SERVICES:
        url = given.get(f"{service.parameter}Url", "")
        # With no URL the service is off, and its key may stay in the file.
        if url and (key := keys.from_settings(service, url)):
            keys.store(stack.client("ssm"), stack.template.stack, service, key, url)


@contextlib.contextmanager
def _project(tools: Path | None) -> Iterator[Path | None]:
    """Yields the template of a copy of the project that holds the owner's tools, or None if there are none.

    Functions then run from that copy.
    """
    if tools is None:
        yield None
        return
    with tempfile.TemporaryDirectory(prefix="dormouse-") as scratch:
        source = project.assemble(root := Path(scratch, "project"), tools)
        os.environ["PYTHONPATH"] = project.import_path(root)
        yield source


def _clear_aws_settings() -> None:
    """Removes this user's AWS settings from the environment.

    moto makes boto3 sessions of its own, which would read this user's profile.
    """
    for name in [name for name in os.environ if name.startswith(("AWS_", "MOTO_"))]:
        del os.environ[name]
    os.environ.update(
        AWS_CONFIG_FILE=os.devnull, AWS_SHARED_CREDENTIALS_FILE=os.devnull, AWS_EC2_METADATA_DISABLED="true"
    )
