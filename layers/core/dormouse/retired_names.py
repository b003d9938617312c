"""Values that earlier releases defined and that Dormouse no longer uses. `aliases` serves them by their old names."""

from dormouse.policy.allowlist import ALWAYS, GIT
from dormouse.policy.commands import WITH_SUBCOMMANDS

MARKED_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-8", "utf-16-le", "utf-16-be")
UNSURE_CONFIDENCE = 0.05
WESTERN_ENCODING = "cp1252"
ALLOWLIST_SUMMARY = (
    f"{', '.join(ALWAYS)}; find, rg, sort and uniq without the options that write or run something; "
    f"sed -n 1,20p; git {', '.join(GIT)} and branch; python and node --version"
)


def command_prefix(command: str) -> str:
    """Returns the first words of a command, which say what it runs."""
    words = command.split(" ")
    if words[0].startswith("python") and words[1:2] == ["-m"]:
        return " ".join(words[:3])
    return " ".join(words[:2]) if words[0] in WITH_SUBCOMMANDS else words[0]
