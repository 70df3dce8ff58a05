"""Fixtures for the tests that `.ci/browser` runs: the binary, and pages in headless Chromium."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import Lab, Tabs
from playwright.sync_api import Browser, sync_playwright


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert path, "install chromium, or set CHROMIUM to its path"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="module")
def lab(tmp_path_factory: pytest.TempPathFactory) -> Lab:
    """The binary, in a scratch folder that the tests of one file share."""
    return Lab(Path(os.environ["LAB"]), tmp_path_factory.mktemp("lab"))


@pytest.fixture
def tabs(browser: Browser) -> Iterator[Tabs]:
    """Opens pages, and fails the test if one reports an error or asks for anything beyond its own file."""
    tabs = Tabs(browser)
    yield tabs
    tabs.close()
    assert tabs.faults == []
