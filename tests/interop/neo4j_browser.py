"""Drives Neo4j Browser in Chromium, as a user would."""

import base64
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]
DROP = """([name, encoded]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from(atob(encoded), c => c.charCodeAt(0))], name));
    return transfer;
}"""


@contextmanager
def logged_in(address, password, **options):
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = chromium.new_page(**options)
        page.set_default_timeout(60_000)
        page.goto(address)
        page.get_by_test_id("password").fill(password)
        page.get_by_test_id("connect").click()
        expect(page.get_by_text("You are connected").first).to_be_visible()
        yield page
        chromium.close()


def drop(page, path):
    transfer = page.evaluate_handle(DROP, [path.name, base64.b64encode(path.read_bytes()).decode()])
    page.get_by_test_id("activeEditor").dispatch_event("drop", {"dataTransfer": transfer})


def run(page, command=None):
    """Pastes a command, or takes the one in the editor, and returns the frame of its result."""
    frames = page.get_by_test_id("frame")
    before = frames.count()
    if command:
        page.get_by_test_id("activeEditor").locator("textarea").focus()
        page.keyboard.insert_text(command)
    page.get_by_test_id("editor-Run").click()
    expect(frames).to_have_count(before + 1)
    return frames.first


def drawn(frame):
    """The captions of the nodes and of the edges."""
    expect(frame.locator("g.relationship text").first).to_be_attached()
    nodes = ["".join(node.locator("text").all_text_contents()) for node in frame.locator("g.node").all()]
    return {name.replace(" ", "") for name in nodes}, set(
        frame.locator("g.relationship text").all_text_contents()
    )


def open_favorites(page, folder):
    page.get_by_test_id("navigationFavorites").click()
    page.get_by_text(folder, exact=True).click()
