"""`prices.json`: the owner's own prices for models and services."""

from typing import Annotated, Any

from pydantic import Field

from dormouse.money.prices import PRICES, SERVICES, Dollars, Prices
from dormouse_cli.home import validation
from dormouse_cli.home.document import DocumentPart
from dormouse_cli.home.folder import Folder, HomeError

Price = Annotated[Dollars, validation.NOT_BOOL]


class RateFile(validation.FileModel):
    """One model's prices in `prices.json`."""

    input: Price
    output: Price
    cache_read: Price | None = None
    cache_write: Price | None = None
    cache_write_1h: Price | None = None
    long_prompt_factor: float = Field(default=1, ge=1, le=100)


class PricesFile(validation.FileModel):
    """The contents of `prices.json`."""

    models: Annotated[dict[str, RateFile], validation.COMMENTED] = Field(default_factory=dict, max_length=200)
    services: Annotated[dict[str, Price], validation.COMMENTED] = Field(default_factory=dict)


class PricesPart(DocumentPart[Prices]):
    """Syncs `prices.json` with the stored prices."""

    file, id, kind = "prices.json", PRICES, Prices

    def parse(self, given: Any, folder: Folder) -> Prices:
        file = validation.parse(PricesFile, self.file, given)
        for name in file.services.keys() - SERVICES.keys():
            raise HomeError(f"{self.file}: services: {validation.no_such('service', name, SERVICES)}")
        return Prices.model_validate(file.model_dump())

    def dump(self, document: Prices) -> dict[str, Any]:
        return document.model_dump(mode="json", exclude_defaults=True)
