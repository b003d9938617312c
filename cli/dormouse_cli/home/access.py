"""`access.json`: who may use the bot."""

from typing import Annotated, Any

from pydantic import Field

from dormouse.configuration import group_upgrades
from dormouse.configuration.access import ACCESS, MAX_LISTED, Access, Policy
from dormouse_cli.home import validation
from dormouse_cli.home.document import DocumentPart
from dormouse_cli.home.folder import Folder

Users = Annotated[list[Annotated[validation.Whole, Field(gt=0, lt=2**53)]], Field(max_length=MAX_LISTED)]
Chats = Annotated[list[Annotated[validation.Whole, Field(lt=0, gt=-(2**53))]], Field(max_length=MAX_LISTED)]


class AccessFile(validation.FileModel):
    """The contents of `access.json`."""

    policy: Policy = "owner_only"
    allowed_users: Users = Field(default_factory=list)
    allowed_chats: Chats = Field(default_factory=list)
    denied_users: Users = Field(default_factory=list)
    denied_chats: Chats = Field(default_factory=list)


class AccessPart(DocumentPart[Access]):
    """Syncs `access.json` with the stored policy and lists of users and chats."""

    file, id, kind = "access.json", ACCESS, Access

    def parse(self, given: Any, folder: Folder) -> Access:
        file = validation.parse(AccessFile, self.file, given)
        allowed, denied = {*file.allowed_users, *file.allowed_chats}, {*file.denied_users, *file.denied_chats}
        return Access(
            policy=file.policy,
            allowed=group_upgrades.scopes_of(sorted(allowed)),
            denied=group_upgrades.scopes_of(sorted(denied)),
        )

    def dump(self, document: Access) -> dict[str, Any]:
        written: dict[str, Any] = {"policy": document.policy}
        for name, ids in (("allowed", document.allowed), ("denied", document.denied)):
            scopes = group_upgrades.scopes_of(ids)
            if ids or name == "allowed":
                written[f"{name}_users"] = sorted(id_ for id_ in ids if id_ > 0)
                written[f"{name}_chats"] = sorted(id_ for id_ in scopes if id_ < 0)
        return written

    def merge(self, new: Access, old: Access) -> Access:
        return old.model_copy(update={"policy": new.policy, "allowed": new.allowed, "denied": new.denied})
