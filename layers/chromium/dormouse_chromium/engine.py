"""Starts and stops Chromium: one process with one browser context, behind its own SOCKS proxy."""

import asyncio
import os
import re
import signal
import sys
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from typing import Any, Self

from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Playwright, async_playwright

from dormouse.runtime import env_vars, memory_limits
from dormouse.text import shorten
from dormouse.tools.wire import ToolError
from dormouse_chromium import bundle_paths
from dormouse_chromium.socks_proxy import SocksProxy

START_SECONDS = 20
FLAGS = (
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    # WebRTC would send UDP past the proxy. The headless shell and Chrome each know one of these.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    f"--js-flags=--max-old-space-size={memory_limits.scaled(768, full_at_mb=1536)}",
    "--disk-cache-size=33554432",
    "--font-render-hinting=none",
)
# Lambda lets Chromium neither sandbox itself nor start its helpers.
IN_ONE_PROCESS = ("--no-zygote", "--single-process", "--disable-gpu")
MISSING = "There is no Chromium here. The owner must install Chrome, Chromium or Edge, and start Dormouse again."

_drivers: list[Playwright] = []


@dataclass
class Chromium:
    """A running Chromium, with its browser context, its DevTools session (`control`) and its proxy."""

    browser: Browser
    context: BrowserContext
    control: CDPSession
    proxy: SocksProxy
    process_id: int

    @classmethod
    async def start(cls, **context_options: Any) -> Self:
        """Starts Chromium. It tries twice, since in single-process mode Chromium now and then dies as it starts."""
        with suppress(Error):
            return await cls._start(context_options)
        return await cls._start(context_options)

    @classmethod
    async def _start(cls, context_options: dict[str, Any]) -> Self:
        proxy = SocksProxy()
        flags = [f"--proxy-server=socks5://127.0.0.1:{await proxy.open()}", *FLAGS]
        async with AsyncExitStack() as on_failure:
            on_failure.push_async_callback(proxy.close)
            browser = await _launch(flags)
            on_failure.push_async_callback(browser.close)
            control = await browser.new_browser_cdp_session()
            processes = (await control.send("SystemInfo.getProcessInfo"))["processInfo"]
            context = await browser.new_context(service_workers="block", **context_options)
            on_failure.pop_all()
        return cls(
            browser, context, control, proxy, next(each["id"] for each in processes if each["type"] == "browser")
        )

    async def is_alive(self) -> bool:
        try:
            await asyncio.wait_for(self.control.send("Browser.getVersion"), 3)
        except Exception:  # A driver that has died raises a plain Exception.
            return False
        return True

    async def stop(self) -> None:
        """Kills the process and closes the proxy.

        A graceful close would not work while a script spins, and would let the page send a last request.
        """
        if self.browser.is_connected():
            with suppress(OSError):
                os.kill(self.process_id, signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)
        await self.proxy.close()


def explain(error: Error) -> str:
    """Returns Playwright's error message, without the name of its method and the log of its attempts."""
    return shorten(re.sub(r"^\w+\.\w+: ", "", error.message.partition("\nCall log:")[0]).strip(), 600)


async def _launch(flags: list[str]) -> Browser:
    """Launches the bundle's Chromium, or else an installed one, reusing Playwright's driver while it works."""
    bundle, options = bundle_paths.bundle_folder(), dict[str, Any]()
    if (bundle / "chromium").exists():
        variables = {"LD_LIBRARY_PATH": bundle / "lib", "FONTCONFIG_FILE": bundle_paths.font_settings()}
        variables |= dict.fromkeys(("HOME", "TMPDIR"), bundle_paths.scratch())
        options = {
            "executable_path": bundle / "chromium",
            "env": {name: str(value) for name, value in variables.items()},
        }
        flags = [*flags, *IN_ONE_PROCESS]
    elif installed := env_vars.CHROMIUM.optional():
        options = {"executable_path": installed, "chromium_sandbox": sys.platform != "linux"}
    else:
        raise ToolError(MISSING)
    if _drivers:
        with suppress(Exception):  # The driver may have been killed, as when memory ran out.
            return await _drivers[0].chromium.launch(args=flags, timeout=START_SECONDS * 1000, **options)
        with suppress(Exception):
            await _drivers.pop().stop()
    if (bundle / "node").exists():
        os.environ["PLAYWRIGHT_NODEJS_PATH"] = str(bundle / "node")  # noqa: TID251
    # Lambda sets no HOME, and the driver dies at its start unless that or /etc/passwd names a folder.
    os.environ.setdefault("HOME", str(bundle_paths.scratch()))  # noqa: TID251
    _drivers.append(await async_playwright().start())
    return await _drivers[0].chromium.launch(args=flags, timeout=START_SECONDS * 1000, **options)
