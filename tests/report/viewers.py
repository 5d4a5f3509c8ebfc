"""The programs in which users open a report."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright


@contextmanager
def opened(path, width):
    """The page in a real browser, offline. Any error, dialog or request fails the test."""
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])))
    troubles = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, chromium_sandbox=os.geteuid() != 0)
        page = browser.new_context(offline=True, viewport={"width": width, "height": 900}).new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda trouble: troubles.append(str(trouble)))
        page.on("request", lambda request: request.is_navigation_request() or troubles.append(request.url))
        page.goto(path.resolve().as_uri())
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        yield page
    assert troubles == []


def compiled(folder):
    body = "\\clearpage\n".join(file.read_text() for file in folder.glob("*.tex"))
    Path("all.tex").write_text(f"\\documentclass{{article}}\\begin{{document}}\n{body}\\end{{document}}\n")
    done = subprocess.run(["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"], capture_output=True)
    assert done.returncode == 0, done.stdout[-2000:]
    return body
