"""The parameters of mail_send and mail_draft, with their limits."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

MAX_SUBJECT_CHARS = 1000
MAX_BODY_CHARS = 50_000

To = Annotated[list[str] | str, Field(description="Each as a@b.org or Name <a@b.org>")]
Cc = list[str] | str | None
Subject = Annotated[str, Field(max_length=MAX_SUBJECT_CHARS)]
Body = Annotated[str, Field(max_length=MAX_BODY_CHARS, description="Plain text")]
ReplyTo = Annotated[str | None, Field(description="The id of the mail that this answers")]
Attachments = Annotated[list[str] | str | None, Field(description="Paths of this chat's files")]
Account = Annotated[str, Field(description="The sender's address, if they have several")]


@dataclass(frozen=True)
class Arguments:
    """A call's arguments, as the model gave them."""

    to: To
    subject: Subject
    body: Body
    cc: Cc
    reply_to: ReplyTo
    attachments: Attachments
    account: Account


def as_list(given: list[str] | str | None) -> list[str]:
    return [each for each in ([given] if isinstance(given, str) else given or ()) if each.strip()]
