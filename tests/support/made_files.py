"""Calls the tools that make files, with no stack around."""

import base64

from dormouse.identity import Caller, Conversation, Role
from dormouse.sdk import CallContext


def context(**caller):
    person = Caller(user_id=1, name="Ann", role=Role.OWNER, **caller)
    return CallContext(call_id="call", conversation=Conversation(chat_id=1), caller=person)


def files_of(result):
    return {file.name: base64.b64decode(file.data) for file in result.made}


def file_of(result):
    [data] = files_of(result).values()
    return data
