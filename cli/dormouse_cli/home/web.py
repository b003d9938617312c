"""`web.json`: the search back end, the allowed and blocked domains, and the proxy."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from dormouse.network import setting_parsers
from dormouse.network.rules import WEB, Backend, Proxy, WebSettings
from dormouse_cli.home import validation
from dormouse_cli.home.document import DocumentPart
from dormouse_cli.home.folder import Folder

Domains = Annotated[
    list[Annotated[str, AfterValidator(setting_parsers.domain)]], Field(max_length=setting_parsers.MAX_DOMAINS)
]


class WebFile(validation.FileModel):
    """The contents of `web.json`."""

    search: Annotated[Backend, BeforeValidator(lambda name: str(name).strip().lower())] = "anthropic"
    search_url: Annotated[str, AfterValidator(setting_parsers.endpoint)] | None = None
    allowed_domains: Domains = Field(default_factory=list)
    blocked_domains: Domains = Field(default_factory=list)
    proxy: Annotated[Proxy | None, BeforeValidator(setting_parsers.proxy)] = None

    @model_validator(mode="after")
    def _has_an_instance(self) -> Self:
        if self.search == "searxng" and not self.search_url:
            raise ValueError("searxng needs search_url, such as https://searx.example.com/search")
        return self


class WebPart(DocumentPart[WebSettings]):
    """Syncs `web.json` with the stored web settings."""

    file, id, kind = "web.json", WEB, WebSettings

    def parse(self, given: Any, folder: Folder) -> WebSettings:
        return WebSettings.model_validate(dict(validation.parse(WebFile, self.file, given)))

    def dump(self, document: WebSettings) -> dict[str, Any]:
        written = {"search": document.search} | document.model_dump(mode="json", exclude_defaults=True)
        return written | ({"proxy": setting_parsers.proxy_url(document.proxy)} if document.proxy else {})
