"""The `dormouse gen` command, which writes the generated files."""

import click


@click.command()
@click.option("--check", is_flag=True, help="Write nothing, and fail if a file is out of date.")
def gen(check: bool) -> None:
    """In a clone, write the files that are derived from the tools and the docs.

    They are the catalogue, the template's tools, the tool reference and the bot's manual.
    """
    from dormouse_cli import template
    from dormouse_cli.generate import files, manual
    from dormouse_cli.generate.discovery import DeclarationError

    root = template.default_path().parent
    if not (root / "functions").is_dir():
        raise click.ClickException("This command works in a clone, installed with `pip install -e .`.")
    try:
        stale = files.out_of_date(root)
    except (DeclarationError, manual.MissingSectionError) as error:
        raise click.ClickException(str(error)) from None
    leftovers = manual.leftovers(root)
    names = ", ".join(path.relative_to(root).as_posix() for path in (*stale, *leftovers))
    if check and names:
        raise click.ClickException(f"Out of date: {names}. Run `dormouse gen`.")
    for path, text in stale.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
    for path in leftovers:
        path.unlink()
    click.echo(f"Wrote {names}." if names else "Everything is up to date.")
