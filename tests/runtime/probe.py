"""A function that reports what its environment is like."""

import errno
import mimetypes
import multiprocessing
import os
import sys
from pathlib import Path


def handler(event, context):
    if event.get("fail"):
        raise ValueError("As asked")
    folders = ("/", "/dev", "/etc", "/opt", "/tmp", "/usr", "/var/runtime", "/var/task")
    disk = os.statvfs("/tmp")
    return {
        "glibc": os.confstr("CS_GNU_LIBC_VERSION"),
        "python": sys.version_info[:2],
        "context": type(context).__module__,
        "tenant": context.tenant_id,
        "uid": os.getuid(),
        "capabilities": int(Path("/proc/self/status").read_text().partition("CapEff:")[2].split()[0], 16),
        "writing": {folder: _error(Path(folder, "new").touch) for folder in folders},
        "tmp_megabytes": disk.f_blocks * disk.f_frsize // 2**20,
        "present": [path for path in event["paths"] if os.path.lexists(path)],
        "pty": _error(os.openpty),
        "semaphore": _error(multiprocessing.Lock),
        "mime_files": [path for path in mimetypes.knownfiles if Path(path).exists()],
        "packages": sorted(path.name for path in Path("/opt/python").iterdir()),
        "variables": dict(os.environ),
    }


def _error(action):
    """Returns the name of the errno with which the action fails, or None."""
    try:
        action()
    except OSError as error:
        return errno.errorcode[error.errno]
    return None
