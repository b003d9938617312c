"""The `dormouse sam-local` command, which stands in for AWS while `sam local` runs the functions."""

import json
from pathlib import Path

import click

from dormouse_cli.commands.options import data_option, port_option


@click.command("sam-local")
@port_option
@data_option
@click.option("--lambda-url", default="http://127.0.0.1:3001", show_default=True, help="Of `sam local start-lambda`.")
@click.option(
    "--bind", default="127.0.0.1", show_default=True, help="With Docker Engine on Linux, its bridge's address."
)
@click.option("--container-host", default="host.docker.internal", show_default=True, help="This computer, from inside.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default=".dormouse/sam",
    show_default=True,
    help="Where to write env.json and the sample events.",
)
def sam_local(port: int, data: Path, lambda_url: str, bind: str, container_host: str, out: Path) -> None:
    """Stand in for AWS under `sam local`, and pass queue messages, schedules and tool calls to start-lambda."""
    from dormouse_cli.local import samples
    from dormouse_cli.local.aws.remote import Remote
    from dormouse_cli.local.session import running

    with running(data, port, bind) as stack:
        stack.set_up()
        stack.functions.runtime = Remote(lambda_url)
        out.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name, content in samples.files(stack, container_host).items():
            (out / name).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
        stack.start()
        click.echo(f"ready at {stack.url}. Now run: sam local start-lambda --env-vars {out / 'env.json'}")
