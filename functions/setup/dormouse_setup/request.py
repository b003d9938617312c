"""The request that CloudFormation sends for a custom resource, and the error that fails it."""

from typing import Literal

from pydantic import BaseModel, Field


class SetupError(Exception):
    """Setup cannot go on. The error's text is shown to the person who is deploying."""


class Request(BaseModel, hide_input_in_errors=True):
    """CloudFormation's request to create, update or delete a resource. It holds the secrets, so it is never logged."""

    action: Literal["Create", "Update", "Delete"] = Field(alias="RequestType")
    resource_type: str = Field(alias="ResourceType")
    properties: dict[str, str | int] = Field(alias="ResourceProperties", repr=False)
    old_properties: dict[str, str | int] = Field(alias="OldResourceProperties", default_factory=dict, repr=False)

    def text(self, name: str) -> str:
        """Returns a property as text, without the white space that a paste brings along."""
        return str(self.properties.get(name, "")).strip()

    def changes(self, name: str) -> bool:
        """Returns whether this request sets a property for the first time, or to a new value."""
        return self.action == "Create" or self.properties.get(name) != self.old_properties.get(name)
