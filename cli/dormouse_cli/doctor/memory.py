"""Checks whether the stack runs under a cap on its functions' memory."""

from dormouse.runtime import aws
from dormouse_cli.connection import Connection
from dormouse_cli.deploy.memory import UNCAPPED, effects, how_to_lift
from dormouse_cli.doctor.finding import Findings, ok, warning


def memory(connection: Connection) -> Findings:
    """Warns if the functions have less memory than they ask for.

    The workspace's function asks for all that there is, so the largest function shows it.
    """
    functions, prefix = aws.client("lambda"), aws.function_name("")
    listed = (each for page in functions.get_paginator("list_functions").paginate() for each in page["Functions"])
    largest = max(each["MemorySize"] for each in listed if each["FunctionName"].startswith(prefix))
    if largest < UNCAPPED:
        yield warning(effects(largest), how_to_lift(connection.stack, functions.meta.region_name))
    else:
        yield ok("Every function has the memory that it asks for.")
