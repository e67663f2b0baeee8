"""The tour's widget, by itself and in JupyterLab in a real browser."""

import os
import secrets
import shutil
import subprocess
import sys
import time

import pytest
from jupyter_server.serverapp import list_running_servers
from playwright.sync_api import expect, sync_playwright

import cwvae_tf
from cwvae_tf.course.display import table_html
from cwvae_tf.course.widget import answer_html
from tests.course.lessons import LESSONS

PATIENCE = 180  # Seconds


def test_what_a_user_types_stays_text():
    run = cwvae_tf.load("descript")
    for html in (answer_html(run, "<img src=x> bake", None, "beam"), table_html([{"<img a>": ["<img b>"]}])):
        assert "&lt;img" in html
        assert "<img" not in html
    assert answer_html(run, " ", None, "beam") == "<p>The event is empty.</p>"


@pytest.fixture
def tour(tmp_path):
    """The address of the tour, alone in the folder of a JupyterLab of our own."""
    shutil.copy(LESSONS[0], tmp_path)
    token, home = secrets.token_hex(), tmp_path / ".jupyter"
    places = {f"JUPYTER_{kind}_DIR": str(home / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    line = [
        sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0",
        f"--IdentityProvider.token={token}", "--LabApp.news_url=", "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--LabApp.expose_app_in_browser=True",
    ]  # fmt: skip
    with subprocess.Popen(line, env=os.environ | places, stderr=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + PATIENCE
            while not (found := list(list_running_servers(str(home / "RUNTIME")))):
                assert server.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.5)
            yield f"{found[0]['url']}lab/tree/{LESSONS[0].name}?token={token}"
        finally:
            server.terminate()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_tour_s_widget_answers_in_jupyterlab(tour):
    expect.set_options(timeout=1_000 * PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1_200, "height": 3_000})
        page.set_default_timeout(1_000 * PATIENCE)
        page.goto(tour)
        expect(page.get_by_text("| Idle")).to_be_visible()
        page.get_by_role("heading", name="Your turn").click()
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-above')")
        page.locator(".jp-CodeCell", has_text="course.explorer").locator(".jp-InputPrompt").click()
        page.keyboard.press("Control+Enter")

        widget = page.locator(".jupyter-widgets.widget-vbox")
        expect(widget).to_contain_text("to eat")
        widget.get_by_role("textbox").fill("PersonX wins the race")
        widget.get_by_role("textbox").press("Enter")
        widget.get_by_role("combobox").first.select_option(label="xReact: how PersonX feels")
        expect(widget.locator("b")).to_have_text("PersonX wins the race")
        expect(widget.get_by_role("listitem").filter(has_text="proud").first).to_be_visible()
        assert widget.get_by_role("listitem").count() == 5
