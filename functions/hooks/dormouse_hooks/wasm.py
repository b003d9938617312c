"""A process that runs one WASI command: `MODULE TIMEOUT_MS MEMORY_MB EVENT ARGS…`. It gets no files or network."""

import os
import sys
import threading
from pathlib import Path

import wasmtime

TIMED_OUT = 124  # The same as `runner.TIMED_OUT`. Importing that would double this process's start-up time.
MAX_TABLE_ELEMENTS = 100_000


def main(path: str, timeout_ms: str, memory_mb: str, event: str, *arguments: str) -> int:
    """Runs the module, and returns its exit status."""
    engine = wasmtime.Engine()
    store, linker, wasi = wasmtime.Store(engine), wasmtime.Linker(engine), wasmtime.WasiConfig()
    wasi.argv, wasi.env = [path, *arguments], [("DORMOUSE_EVENT", event)]
    wasi.inherit_stdin()
    wasi.inherit_stdout()
    wasi.inherit_stderr()
    store.set_wasi(wasi)
    store.set_limits(memory_size=int(memory_mb) * 2**20, table_elements=MAX_TABLE_ELEMENTS, tables=10, memories=1)
    linker.define_wasi()
    # wasmtime's own deadlines do not reach a module that sleeps in a WASI call.
    timer = threading.Timer(int(timeout_ms) / 1000, os._exit, [TIMED_OUT])
    try:
        module = _compiled(engine, Path(path))
        timer.start()
        start = linker.instantiate(store, module).exports(store)["_start"]
        assert isinstance(start, wasmtime.Func), "push has checked it."
        start(store)
    except wasmtime.ExitTrap as ending:
        return ending.code
    except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
        print(error, file=sys.stderr)
        return 1
    finally:
        timer.cancel()
    return 0


def _compiled(engine: wasmtime.Engine, path: Path) -> wasmtime.Module:
    """Returns the compiled module, cached in a hidden file beside it.

    `push` ships no hidden file, so the cached one is our own and can be trusted.
    """
    cached = path.with_name(f".{path.name}.compiled")
    if cached.exists():
        return wasmtime.Module.deserialize_file(engine, str(cached))
    module = wasmtime.Module.from_file(engine, path)
    (draft := cached.with_suffix(".draft")).write_bytes(module.serialize())
    draft.replace(cached)
    return module


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
