"""The page in real browsers. It is served on loopback, and a probe posts back what it finds."""

import functools
import json
import os
import queue
import shutil
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from pipeline.analysis import contents
from tests.helpers import cli, write

CHROMIUM = next(filter(shutil.which, ("chromium", "chromium-browser", "google-chrome")), None)
FIREFOX = next(filter(shutil.which, ("firefox", "firefox-esr")), None)
CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
# With no name lookups, Firefox reaches loopback and nothing else.
FIREFOX_SETTINGS = {
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "datareporting.policy.dataSubmissionEnabled": False,
    "browser.shell.checkDefaultBrowser": False,
}

# The page is put in frames, since a headless window cannot be as narrow as a phone.
PROBE = """<iframe src="index.html" width=1280></iframe><iframe src="index.html" width=360></iframe>
<script>onload = () => {
  const found = [...document.querySelectorAll("iframe")].map(({ contentDocument: page }) => {
    const listing = page.querySelector("section .listing"), folded = !listing.open;
    listing.open = true;
    const cells = () => listing.querySelectorAll("td:first-child");
    const dice = () => [...cells()].map(cell => Number(cell.textContent));
    const heading = [...listing.querySelectorAll("th")].find(th => th.textContent == "yahtzee");
    const sorted = () => (heading.querySelector("button").click(), dice());
    const filtered = text => {
      const input = Object.assign(listing.querySelector("input"), { value: text });
      input.dispatchEvent(new Event("input"));
      return dice();
    };
    const width = page.documentElement.clientWidth;
    return {
      folded, up: sorted(), down: sorted(),
      verdict_in_sight: listing.querySelector(".consistent").getBoundingClientRect().right <= width,
      filtered: [filtered("dice=1"), filtered("4.6029")],
      title: page.querySelector("section h2").textContent,
      images: [...page.images].map(image => image.naturalWidth > 0 && image.width >= 640),
      downloads: [...page.querySelectorAll("figure a")].every(a => a.hasAttribute("download")),
      overflow: page.documentElement.scrollWidth > width,
    };
  });
  fetch("found", { method: "POST", body: JSON.stringify(found) });
}</script>"""


def chromium(profile, address):
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []  # its sandbox refuses root
    return [CHROMIUM, *CHROMIUM_FLAGS.split(), *as_root, f"--user-data-dir={profile}", address]


def firefox(profile, address):
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in FIREFOX_SETTINGS.items())
    (profile / "user.js").write_text("".join(lines))
    return [FIREFOX, "--headless", "--no-remote", "--profile", profile, address]


def probed(browser, profile):
    posted = queue.Queue()

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            posted.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

        def log_message(self, *_):
            pass

    Path("results/report/probe.html").write_text(PROBE)
    profile.mkdir()
    handler = functools.partial(Handler, directory="results/report")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        words = browser(profile, f"http://127.0.0.1:{server.server_port}/probe.html")
        with subprocess.Popen(
            words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            try:
                return posted.get(timeout=120)
            finally:
                process.terminate()
                server.shutdown()


@pytest.mark.parametrize(
    "browser",
    [
        pytest.param(
            chromium,
            marks=pytest.mark.skipif(not CHROMIUM and not os.getenv("CI"), reason="no chromium"),
        ),
        pytest.param(firefox, marks=pytest.mark.skipif(not FIREFOX, reason="no firefox")),
    ],
)
@pytest.mark.pictures
def test_the_page_at_desktop_and_phone_width(browser, tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "ROWS_IN_THE_TEXT", 3)  # so that most come as data
    title = "<script>document.write('run')</script> & <b>"
    cli("run", write(f'title: "{title}"\ngame: yahtzee\ntrials: 1e4\ndice: 1..14'))
    cli("report")
    desktop, phone = probed(browser, tmp_path / "profile")
    assert desktop == phone
    assert phone == {
        "folded": True,
        "up": list(range(14, 0, -1)),
        "down": list(range(1, 15)),
        "verdict_in_sight": True,
        "filtered": [[1], [5]],
        "title": title,
        "images": [True] * 3,
        "downloads": True,
        "overflow": False,
    }
