import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.helpers import cli, write

BROWSER = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
)

# The page is put in frames, since a headless window cannot be as narrow as a phone.
PROBE = """<iframe src="index.html" width=1280></iframe><iframe src="index.html" width=360></iframe>
<script>onload = () => {
  const found = [...document.querySelectorAll("iframe")].map(({ contentDocument: page }) => {
    const table = page.querySelector("section table"), folded = !table.closest("details").open;
    table.closest("details").open = true;
    const heading = [...table.querySelectorAll("th")].find(th => th.textContent == "exact");
    const sorted = () => {
      heading.querySelector("button").click();
      return [...table.tBodies[0].rows].map(row => Number(row.cells[0].textContent));
    };
    return {
      folded, up: sorted(), down: sorted(),
      title: page.querySelector("section h2").textContent,
      images: [...page.images].map(image => image.naturalWidth > 0),
      overflow: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    };
  });
  document.body.textContent = JSON.stringify(found);
}</script>"""


@pytest.mark.skipif(not BROWSER and not os.getenv("CI"), reason="needs chromium on the PATH")
def test_the_page_at_desktop_and_phone_width(tmp_path):
    title = "<script>document.write('run')</script> & <b>"
    cli("run", write(f'title: "{title}"\ngame: yahtzee\ntrials: 1e4\ndice: 1..14'))
    cli("report")
    probe = Path("results/report/probe.html")
    probe.write_text(PROBE)
    flags = [*FLAGS.split(), f"--user-data-dir={tmp_path}/profile"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []  # chromium's sandbox refuses root
    words = [BROWSER, *flags, probe.absolute().as_uri()]
    dom = subprocess.run(words, capture_output=True, text=True, timeout=120, check=True).stdout
    desktop, phone = json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.S)[1]))
    assert (
        desktop
        == phone
        == {
            "folded": True,
            "up": list(range(14, 0, -1)),
            "down": list(range(1, 15)),
            "title": title,
            "images": [True] * 4,
            "overflow": False,
        }
    )
