"""The layers in `template.yaml`, and the files that tell SAM when to build each again."""

import hashlib
from pathlib import Path

MAX_PARALLEL = 3  # Lambda throttles the publishing of many layers at once.
FIRST = ("core", "telegram")
"""The setup function's layers. It checks the token, so a wrong one fails the deployment early."""
CUSTOM = "custom"
CHECKSUM_FILE = "scripts.sha256"
BUILD_SCRIPTS = ("Makefile", "build_layer.py")
PROGRAM_SCRIPTS = ("programs.py", "programs-tools.txt")

# SAM's cache looks only at ContentUri. ContextPath is where the Makefile is, and ProjectRootDirectory what it can see.
LAYER = """
  {id}Layer:
    Type: AWS::Serverless::LayerVersion{after}
    Metadata: {{BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}}
    Properties:
      LayerName: !Sub ${{AWS::StackName}}_{name}
      ContentUri: layers/{name}
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete
"""


def names(root: Path) -> list[str]:
    """Returns the layers' names, in the order of publishing.

    The owner's own is last, since SAM publishes a layer again if its DependsOn moves.
    """
    found = (path.parent.name for path in root.glob("layers/*/requirements.txt"))
    return sorted(found, key=lambda name: (name not in FIRST, name == CUSTOM, name))


def render(root: Path) -> str:
    ordered, sections = names(root), []
    for index, name in enumerate(ordered):
        after = f"\n    DependsOn: {ordered[index - MAX_PARALLEL].title()}Layer" if index >= MAX_PARALLEL else ""
        sections.append(LAYER.format(id=name.title(), name=name, after=after))
    return "".join(sections)


def checksums(root: Path) -> dict[Path, str]:
    """Returns a file for each layer's folder, with the hashes of the shared scripts that build it.

    Through it, a change to one of these scripts invalidates SAM's cache of the layer.
    """
    layers, files = root / "layers", {}
    for name in names(root):
        scripts = BUILD_SCRIPTS + PROGRAM_SCRIPTS if (layers / name / "programs.txt").exists() else BUILD_SCRIPTS
        files[layers / name / CHECKSUM_FILE] = "".join(f"{_sha256(layers / each)}  ../{each}\n" for each in scripts)
    return files


def _sha256(script: Path) -> str:
    """Hashes a script as text, so that a checkout with Windows line ends has the same hash."""
    return hashlib.sha256(script.read_text(encoding="utf-8").encode()).hexdigest()
