"""`retention.json`: how long history, attachments, workspaces and by-products are kept."""

from typing import Annotated, Any, Literal

from pydantic import Field

from dormouse.retention import preview, wording
from dormouse.retention.settings import KINDS, MAX_DAYS, RETENTION, Retention
from dormouse_cli.home import validation
from dormouse_cli.home.document import DocumentPart
from dormouse_cli.home.folder import Folder
from dormouse_cli.home.part import Unit

FOREVER = "forever"
Days = Annotated[int, Field(strict=True, ge=1, le=MAX_DAYS)] | Literal["forever"] | None


class RetentionFile(validation.FileModel):
    """The contents of `retention.json`."""

    history_days: Days = None
    attachments_days: Days = None
    workspaces_days: Days = None
    byproducts_days: Days = None


class RetentionPart(DocumentPart[Retention]):
    """Syncs `retention.json` with the stored periods."""

    file, id, kind = "retention.json", RETENTION, Retention

    def parse(self, given: Any, folder: Folder) -> Retention:
        file = validation.parse(RetentionFile, self.file, given).model_dump(exclude_unset=True)
        days = {kind: file[key] for kind in KINDS if (key := f"{kind}_days") in file}
        return Retention(days={kind: None if each == FOREVER else each for kind, each in days.items()})

    def dump(self, document: Retention) -> dict[str, Any]:
        return {f"{kind}_days": document.days[kind] or FOREVER for kind in KINDS if kind in document.days}

    def merge(self, new: Retention, old: Retention) -> Retention:
        return old.model_copy(update={"days": new.days})

    def loss(self, new: Unit | None, old: Unit | None) -> str | None:
        wanted: Retention = new.value if new else Retention()
        kinds = wanted.shortened_since(old.value if old else Retention())
        if not kinds or (found := preview.of_periods(wanted, kinds)).is_empty:
            return None
        return "\n".join([f"{self.file} keeps {wording.periods(wanted, kinds)}. That deletes for good:", *found.lines])
