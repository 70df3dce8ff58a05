"""The binary and the browser, as the tests use them."""

import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from playwright.sync_api import Browser, ConsoleMessage, Page, Request

WIDE = 1280
PHONE = 360


@dataclass
class Lab:
    binary: Path
    folder: Path

    def run(self, *arguments: str, status: int = 0) -> str:
        """Runs `lab` in the folder, and gives its stdout. It must exit with `status`."""
        environment = os.environ | {"LAB_CACHE": str(self.folder / "cache")}
        done = subprocess.run(
            [self.binary, *arguments],
            cwd=self.folder,
            env=environment,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert done.returncode == status, done.stderr
        return done.stdout

    def play(self, name: str, experiment: str, *arguments: str) -> Path:
        """Plays an experiment, and gives its run folder."""
        (self.folder / f"{name}.toml").write_text(experiment, encoding="utf-8")
        self.run("run", f"{name}.toml", "--out", name, *arguments)
        return self.folder / name


@dataclass
class Tabs:
    browser: Browser
    pages: list[Page] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def open(self, file: Path, width: int = WIDE, dark: bool = False, fragment: str = "", touch: bool = False) -> Page:
        page = self.browser.new_page(
            viewport={"width": width, "height": 800},
            color_scheme="dark" if dark else "light",
            offline=True,
            has_touch=touch,
        )
        self.pages.append(page)

        def on_request(request: Request) -> None:
            if not request.url.startswith((file.as_uri(), "data:", "about:")):
                self.faults.append(f"a request for {request.url}")

        def on_console(message: ConsoleMessage) -> None:
            if message.type == "error":
                self.faults.append(message.text)

        page.on("request", on_request)
        page.on("console", on_console)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.goto(file.as_uri() + fragment)
        return page

    def close(self) -> None:
        for page in self.pages:
            page.close()


def scrolls_sideways(page: Page) -> bool:
    return bool(page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth"))


def screenshot(page: Page, name: str) -> None:
    """Saves the whole page in the folder that SCREENSHOTS names, if it is set."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)
