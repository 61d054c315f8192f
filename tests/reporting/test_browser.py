"""The page in real browsers.

For any browser, it is served on loopback, and a probe posts back what it finds. Chromium also
opens it as a file, and is tapped and typed at.
"""

import contextlib
import functools
import json
import os
import queue
import shutil
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock

import pytest

from pipeline.analysis import contents
from pipeline.games import registry
from pipeline.reporting import style
from tests.helpers import cli, run_configs, write
from tests.reporting import chromium
from tests.rules.games import RACE, save

FIREFOX = next(filter(shutil.which, ("firefox", "firefox-esr")), None)
needs_chromium = pytest.mark.skipif(
    not chromium.CHROMIUM and not os.getenv("CI"), reason="no chromium"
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
    const cells = () => listing.querySelectorAll("td:first-child:not(.command)");
    const dice = () => [...cells()].map(cell => Number(cell.textContent));
    const heading = listing.querySelectorAll("th")[1];
    const sorted = () => (heading.querySelector("button").click(), dice());
    const filtered = text => {
      const input = Object.assign(listing.querySelector("input"), { value: text });
      input.dispatchEvent(new Event("input"));
      return dice();
    };
    const width = page.documentElement.clientWidth;
    return {
      folded, up: sorted(), down: sorted(),
      in_sight: listing.querySelector("td:last-child").getBoundingClientRect().right <= width,
      filtered: [filtered("dice=1"), filtered("4.6029")],
      title: page.querySelector("section h2").textContent,
      images: [...page.images].map(image => image.naturalWidth > 0 && image.width <= width),
      downloads: [...page.querySelectorAll("figcaption a")].every(a => a.hasAttribute("download")),
      overflow: page.documentElement.scrollWidth > width,
    };
  });
  fetch("found", { method: "POST", body: JSON.stringify(found) });
}</script>"""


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
        pytest.param(chromium.command, marks=needs_chromium, id="chromium"),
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
        "folded": False,
        "up": list(range(14, 0, -1)),
        "down": list(range(1, 15)),
        "in_sight": True,
        "filtered": [[1], [5]],
        "title": title,
        "images": [True] * 4,
        "downloads": True,
        "overflow": False,
    }


PHONE, DESKTOP = 390, 1280
CAREFUL = "roll if score < 9 or score <= opponent"
GAMES = f"""
seed: 7
trials: 1e4
experiments:
  - {{game: yahtzee, sides: [6, 60], dice: 2, rolls: 1..30}}
  - game: two-bust
    win_above: [10, 12]
    bust_loses: [score, turn]
    bust_faces: [[1], [1, 2]]
    player1: {CAREFUL}
    player2: mine
    strategies: {{mine: hold_at_8}}
  - game: farkle
    seats: 1
    target: 1100
    player1: 'steady(bank_at=50..500:450)'
    trials: [2, 20]
  - game: pig
    win_above: 10
    strategies: {{mine: hold_turn_5}}
    player1: &field [mine, always_pass, {CAREFUL}]
    player2: *field
  - {{game: my game.py, target: 4, hold: [2, 5], players: steady, trials: [4, 1000]}}
  - {{game: pig-party, target: 12, player1: optimal, hold: 1..4, trials: 100}}
  - {{game: [2d20kh1, d20+bonus], bonus: 1..3}}
"""
NAMES = ["yahtzee", "two-bust", "farkle", "pig", "race", "pig-party", "roll"]
# JavaScript for a game's table, by the start of its caption, and its rows for a filter's text.
TABLES = """
const gameOf = (part) =>
  part.matches("h3") ? part.textContent :
    gameOf(part.previousElementSibling ?? part.parentElement);
const table = (game, caption) => all("section .listing").find((listing) =>
  gameOf(listing) == game && listing.querySelector("summary").textContent.startsWith(caption));
const rows = (listing, text) => {
  Object.assign(listing.querySelector("input"), { value: text }).dispatchEvent(new Event("input"));
  return [...listing.querySelectorAll("tbody tr:not(.under)")];
};
const commands = (listing, text) =>
  (rows(listing, text), [...listing.querySelectorAll(".command")].map((cell) => cell.textContent));
"""
UNFOLD = "all('details').forEach((part) => (part.open = true));"


def blank(drawing, stem, subject=""):
    """In place of a figure, an image of its size."""
    size = f'width="{drawing.width}in" height="{drawing.height}in"'
    Path(f"{stem}.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {size}/>')


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    with (
        contextlib.chdir(folder),
        mock.patch.object(style.Drawing, "save", blank),
        mock.patch.dict(registry.GAMES),
    ):
        save(RACE, "configs/my game.py")
        write(GAMES)
        run_configs()
        cli("report")
    return folder / "results/report/index.html"


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    if not chromium.CHROMIUM and not os.getenv("CI"):
        pytest.skip("no chromium")
    with chromium.opened(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture(params=[PHONE, DESKTOP])
def width(request):
    return request.param


@pytest.fixture
def page(tab, report, width):
    tab.visit(report, width)
    return tab


@pytest.fixture
def desktop(tab, report):
    tab.visit(report, DESKTOP)
    return tab


def settle(page):
    """Wait for the frames in which cues appear and the page scrolls."""
    page.value(
        """window.frames_left = 4;
        const next = () => --window.frames_left && requestAnimationFrame(next); next()"""
    )
    page.until("!window.frames_left")


def test_figures_and_tables_fit_the_screen(page, width):
    page.value(f"{UNFOLD} one('section').insertAdjacentHTML('beforeend', '<pre>{'if x ' * 90}')")
    cells = "td" if width == PHONE else ".scrolls"  # on a desktop, a wide table scrolls in its box
    ends = page.value(f"all('img, pre, {cells}').map((part) => part.getBoundingClientRect().right)")
    assert len(ends) > 40
    assert max(ends) <= width
    assert page.value("document.documentElement.scrollWidth") <= width
    assert page.value("one('img[src*=yahtzee-heatmap]').naturalWidth") > DESKTOP


def test_a_box_says_that_it_scrolls_for_as_long_as_it_does(page):
    rates = f"{TABLES} const rates = table('yahtzee', 'Rates'), cue = rates.querySelector('.cue');"
    page.until(f"{rates} rates.open = true; cue.innerText == 'Scrolls up and down ↕'")
    page.until(f"{rates} rows(rates, 'sides=6 rolls=1'); cue.innerText == ''")
    page.value(f"{rates} rates.querySelector('table').style.width = '2000px'")
    page.until(f"{rates} cue.innerText == 'Scrolls sideways ↔'")


def test_a_figure_opens_larger_and_closes(page, width):
    page.value(UNFOLD)
    settle(page)
    figure, is_open = "a.enlarge img[src*=yahtzee-heatmap]", "one('dialog').open"
    page.tap(figure)
    page.until(f"one('dialog img').width > 1.4 * one('{figure}').width")
    page.until("one('dialog .cue').innerText.includes('sideways')")
    assert page.value("one('dialog button').getBoundingClientRect().right") <= width
    page.tap("dialog button")
    assert not page.value(is_open)

    link = "one('a:has(img[src*=agreement])')"
    page.value(f"{link}.focus()")
    page.press("Enter")
    page.until(f"one('dialog img[src*=agreement]').width > 1.4 * {link}.offsetWidth")
    page.press("Escape")
    page.until(f"!{is_open} && document.activeElement == {link}")


def test_without_scripts_a_figure_is_a_link_to_its_image(tab, report, width):
    tab.visit(report, width, scripts=False)
    image = tab.value("one('section img').src")
    tab.tap("section img")
    tab.loaded()
    assert tab.value("location.href") == image


def test_each_game_has_a_card_and_a_way_back(page):
    names = page.value("all('.card h2 span').map((name) => name.textContent)")
    assert sorted(names) == sorted(NAMES)
    assert page.value("one('.card').getBoundingClientRect().bottom") < 800
    for at, name in enumerate(names):
        page.tap(f".card:nth-of-type({at + 1}) strong")
        page.until(f"one(':target')?.textContent == {name!r} && scrollY > 0")
        top = page.value("one(':target').getBoundingClientRect().top")
        bottom = page.value("one('.to-top').getBoundingClientRect().bottom")
        assert -1 < top < bottom <= 800
        page.tap(".to-top")
        page.until("scrollY < 50")


def test_only_a_phone_starts_with_one_figure_for_each_game(page, width):
    shown = page.value("all('section img').map((image) => image.checkVisibility())")
    assert len(shown) > 2 * len(NAMES)
    assert sum(shown) == (len(NAMES) if width == PHONE else len(shown))


ROWS_FOUND = {
    ("yahtzee", "Results"): {
        "": 60,
        "sides=6": 30,
        "sides=6.5": 0,
        "sides=": 60,
        "Sides = 60": 30,
        "sides =6": 30,
        "sides=6 rolls=3..9": 7,
        "rolls = 28 to 40": 6,
        "rolls>28": 4,
        "rolls >= 28 sides<10": 3,
        # Two dice match within r rolls with the chance 1 - (1 - 1/sides) ** r.
        "chance of yahtzee > 50%": 27,
        "sides=6,rolls=3": 1,
        "(sides=6, dice=2, rolls=3, keep=most_common).": 1,
        "(sides=6, dice=3, rolls=3)": 0,
        "at rolls=4 for sides=6;": 1,
        "rolls=4 rolls=5": 4,
        "rolls=4 inconsistent": 0,
        "trials=1e4": 60,
        "trials=10000": 60,
        "trials=10,000, rolls=1.": 2,
        "10,000": 60,
        "trials=1e3": 0,
        "yahtzee": 60,
        "yahtzee dice=2 seed=7 trials=10000": 60,
        "yahtzee sides=6 dice=2 rolls=3": 1,
        "pipeline simulate tenzi sides=6 dice=2 rolls=3 seed=7 trials=10000": 0,
        "pipeline simulate yahtzee sides=6 dice=2 rolls=3 seed=8 trials=10000": 0,
        "sides=6,60": 60,
        "sides=6, 60 rolls=2": 2,
        "sides=[6, 8]": 30,
        "sides=d6": 30,
        "rolls=1,3..5, 9 sides=6": 5,
        "rolls=28..": 6,
        "rolls=..2": 4,
        "rolls=2-4": 6,
        "rolls=10..30:10": 6,
        "rolls!=1": 58,
        "trials=10k": 60,
        "yahtzee=90%.. sides=6": 18,
    },
    ("two-bust", "Results"): {
        "win_above=10, bust_loses=score": 2,
        "bust_loses=score, turn": 8,
        "equal_turns=yes": 8,
        "equal_turns=off": 0,
        "with win_above=10, bust_loses=score, equal_turns=true:": 2,
        "bust_faces=1": 4,
        "bust_faces=1, win_above=12": 2,
        "bust_faces=1,2": 4,
        "[bust_faces=1,2, win_above=12]": 2,
        "bust_faces=1,3": 0,
        "player2=mine": 8,
        "player2=hold_at_8": 8,
        "player2=hold_at_80": 0,
        f"(player1={CAREFUL}, win_above=10)": 4,
        f'player1="{CAREFUL}".': 8,
        f"two-bust bust_faces=1 win_above=10 player1='{CAREFUL}' player2=hold_at_8": 1,
    },
    ("farkle", "Statistics"): {
        "player1='steady(bank_at=500)'": 2,
        "(player1=steady(bank_at=50), trials=20).": 1,
        "steady(bank_at=50)": 2,
        "bank_at=50": 2,
        "stead": 4,
        "player1=steady(bank_at=10..100)": 2,
        "player1=steady(bank_at=50,500)": 4,
        "player1='steady(bank_at=50..500:450)'": 4,
        "player1=steady(bank_at=50), steady(bank_at=9)": 2,
        "steady(bank_at=100..)": 2,
        "bank_at=100..900": 2,
        "bank_at<500": 2,
    },
    ("pig", "Results"): {
        f"player1={CAREFUL}, player2=mine": 1,
        "pig win_above=10 player1=hold_turn_5 player2=always_pass": 1,
        "player1=mine,always_pass": 6,
        "players=mine": 1,
    },
    ("roll", "Results"): {"bonus=1": 2, "bonus>1": 3, "bonus=any": 1, "formula=2d20kh1": 1},
    ("pig", "Ranking"): {"strategy=mine": 1, "rank=2..3": 2},
    ("race", "Results"): {"trials=4": 2, "trials=1,000": 2, "trials=5": 0, "hold=5": 1},
}


def test_the_filter_reads_what_the_page_writes_and_no_more(desktop):
    for (game, caption), expected in ROWS_FOUND.items():
        code = f"{TABLES} const listing = table({game!r}, {caption!r});"
        counts = desktop.value(
            f"{code} {json.dumps([*expected])}.map((t) => rows(listing, t).length)"
        )
        assert dict(zip(expected, counts, strict=True)) == expected


NOT_UNDERSTOOD = {
    "colour=6": "this table has no column “colour”",
    "sides=six": "“six” is not a number",
    "rolls=9..3": "the range runs backwards; write 3..9",
    "sides=6 8": "a list has commas, as in sides=6,8",
    "sides=6 or 8": "a list has commas, as in sides=6,8",
    "keep>3": "only numbers can be compared",
    "chance of yahtzee > 0.5": "write 0.5% or 50%",
    "3..9": "“3..9” needs a column, as in name=3..9",
}


def test_the_filter_says_what_it_does_not_understand(desktop):
    said = desktop.value(
        f"""{TABLES} const listing = table("yahtzee", "Results");
        {json.dumps([*NOT_UNDERSTOOD])}.map((text) =>
          [rows(listing, text).length, listing.querySelector("[role=status]").textContent])"""
    )
    assert said == [[0, f"Not understood: {why}."] for why in NOT_UNDERSTOOD.values()]


def test_the_filter_compares_values_and_not_how_they_are_written(desktop):
    columns = {
        "edge": ["0%", "+1.500%", "-0.200%"],
        "verdict": ["consistent", "inconsistent", "uninformative: needs 300 trials"],
        "player1": ["hold_at_5", "hold_at_10", "hold_at_15"],
        "luck": ["0.25", "0.5", "-1"],
    }
    expected = {
        "edge=0": [0],
        "edge=1.5%": [1],
        "edge<0": [2],
        "verdict=uninformative": [2],
        "verdict=consistent,uninformative": [0, 2],
        "consistent": [0],
        "player1=hold_at_8..20": [1, 2],
        "hold_at_5..10": [0, 1],
        "player1=hold_at(15)": [2],
        "luck=25%": [0],
        "luck=1/2, -1": [1, 2],
        "luck = 0.5 , -1": [1, 2],
        "luck=-2..0.3": [0, 2],
    }
    shown = json.dumps([{"name": name, "values": values} for name, values in columns.items()])
    found = desktop.value(
        f"{json.dumps([*expected])}.map((t) => [...finder({shown}, [])(t).wanted])"
    )
    assert dict(zip(expected, found, strict=True)) == expected


# JavaScript for every number that is shown on more than one line.
BROKEN = r"""
const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
let seen = 0;
while (walker.nextNode()) {
  const node = walker.currentNode;
  if (node.parentElement.closest("script, code, pre, .command")) continue;
  for (const found of node.data.matchAll(/-?\d(?:[\d.,]*\d)?(?:e-\d+)?%?/g)) {
    const range = new Range();
    range.setStart(node, found.index);
    range.setEnd(node, found.index + found[0].length);
    const lines = new Set([...range.getClientRects()].map((box) => Math.round(box.top)));
    seen += lines.size > 0;
    if (lines.size > 1) broken.push(found[0]);
  }
}
[seen, broken]"""


def test_no_number_wraps(page):
    seen, broken = page.value(UNFOLD + BROKEN)
    assert seen > 2000
    assert broken == []
    assert "What the rule is worth" in page.value("document.body.innerText")
    page.value("one('.findings').style.width = '1px'")  # in which the test has to find some
    assert page.value(BROKEN)[1]


def test_a_chance_that_is_looked_up_stays_with_its_margin(page):
    lines = page.value(
        """const lookup = one(".lookup"), output = lookup.querySelector("output");
        const real = chanceOfAtLeast;
        chanceOfAtLeast = () => "45.1% ± 2.2%";
        lookup.dispatchEvent(new Event("input"));
        chanceOfAtLeast = real;
        lookup.style.width = "1px";
        new Set([...output.getClientRects()].map((box) => Math.round(box.top))).size"""
    )
    assert lines == 1


def test_findings_come_before_the_tables(page):
    gaps = page.value(
        """all("h3").map((heading) => {
          const after = all(".findings").find((list) => heading.compareDocumentPosition(list) & 4);
          return after.getBoundingClientRect().top - heading.getBoundingClientRect().bottom;
        })"""
    )
    assert len(gaps) == len(NAMES)
    assert max(gaps) < 50


def test_a_phone_has_short_cards_and_one_menu_to_sort_by(tab, report):
    tab.visit(report, PHONE)
    assert tab.value("one('.cards').offsetHeight") < 130 * len(NAMES)
    first = tab.value(
        f"""{TABLES} const listing = table("yahtzee", "Results");
        const menu = Object.assign(listing.querySelector(".sort"), {{ value: "1 -1" }});
        menu.dispatchEvent(new Event("change"));
        [listing.querySelector("thead").offsetHeight, menu.offsetHeight < 50,
         listing.querySelectorAll("td")[1].textContent]"""
    )
    assert first == [0, True, "30"]


def test_sorting_goes_to_the_top_and_the_keys_stay_in_sight(tab, report):
    tab.visit(report, DESKTOP)
    box = f"{TABLES} const box = table('yahtzee', 'Results').querySelector('.scrolls');"
    tab.value(f"{box} box.firstElementChild.style.width = '3000px'; box.scrollTo(1500, 500)")
    assert tab.value(f"{box} [box.scrollLeft, box.scrollTop]") == [1500, 500]
    tab.until(
        f"""{box} const [first, second] = [...box.querySelectorAll("td")].map(
          (cell) => cell.getBoundingClientRect());
        first.left == box.getBoundingClientRect().left && Math.abs(second.left - first.right) < 1"""
    )
    tab.value(f"{box} box.querySelector('th:last-child').click()")
    assert tab.value(f"{box} [box.scrollLeft, box.scrollTop]") == [1500, 0]


@pytest.mark.parametrize("closing", ["one('dialog button').click()", "history.back()"])
def test_after_arriving_by_a_card_closing_a_figure_keeps_the_place(page, closing):
    page.tap(".card strong")
    page.until("location.hash && scrollY > 0")
    before = page.value("one('section .enlarge').scrollIntoView(); scrollY")
    page.tap("section .enlarge img")
    page.until("one('dialog').open")
    assert page.value("one(':target').getBoundingClientRect().top") < -100
    page.value(closing)
    page.until("!one('dialog').open && !history.state")
    settle(page)
    assert page.value("scrollY") == before


def test_a_single_file_needs_no_other(tab, tmp_path):
    cli("run", write("{game: chuck-a-luck, trials: 500}"))
    written = Path(cli("report", "--single-file").stdout.strip())
    assert list(written.parent.iterdir()) == [written]
    tab.visit(written.rename(tmp_path / "mailed.html"), DESKTOP)
    assert tab.value("all('img').map((image) => image.naturalWidth > 0)") == [True] * 4
    assert tab.value("all('a').every((link) => link.getAttribute('href').startsWith('#'))")
    tab.tap("section .enlarge img")
    tab.until("one('dialog img')?.naturalWidth > 0")


def test_every_command_finds_its_own_row_and_no_other(desktop):
    for game in NAMES:
        every, found = desktop.value(
            f"""{TABLES} const listing = table({game!r}, "Rates") ?? table({game!r}, "Statistics");
            const every = commands(listing, "");
            [every, every.map((command) => commands(listing, command))]"""
        )
        assert len(every) >= 4
        assert [set(commands) for commands in found] == [{command} for command in every]


def test_the_tests_that_need_attention_are_found_by_label_command_or_parameters(desktop):
    label = "race target=4 hold=2 player1=steady player2=steady"
    command = label.replace("race", "pipeline simulate 'configs/my game.py'") + " seed=7 trials=4"
    texts = [label, command, "(hold=2, trials=4)", "race target=4 hold=2.", "hold=20"]
    found = desktop.value(
        f"""{TABLES} {json.dumps(texts)}.map((text) =>
        [...new Set(rows(one("header .listing"), text).map((row) => row.cells[0].textContent))])"""
    )
    assert found == [[label]] * 4 + [[]]


def test_after_back_the_filter_is_as_its_text_says(page):
    rates = (
        f"{TABLES} const rates = table('yahtzee', 'Rates'), input = rates.querySelector('input');"
    )
    page.value(f"{rates} rates.open = true; input.focus()")
    page.send("Input.insertText", text="rolls=7")
    page.send("Page.navigate", url=page.value("one('img').src"))
    page.loaded()
    page.back()
    page.until(f"{rates} input.value == 'rolls=7'")
    page.until(f"{rates} rates.open && rates.querySelectorAll('.command').length == 2")


def test_back_closes_a_figure_and_keeps_the_place_and_the_sort(page):
    state = "[scrollY, one('section td').textContent, !!one('section th[aria-sort]')]"
    page.value("one('section th').click(); one('section th').click()")
    page.value("one('section .enlarge').scrollIntoView()")
    before = page.value(state)
    assert before[0] > 0
    assert before[1:] == ["60", True]
    page.value("one('section .enlarge').click()")
    page.until("one('dialog').open")
    page.value("history.back()")
    page.until("!one('dialog').open")
    assert page.value(state) == before


def test_every_table_is_open_and_its_hint_is_a_working_filter(page):
    found = page.value(
        f"""{TABLES} {json.dumps(NAMES)}.map((game) => {{
          const listing = table(game, "Results"), all = rows(listing, "").length;
          const hint = listing.querySelector("input").placeholder.replace("Filter, as in ", "");
          const kept = rows(listing, hint).length;
          return listing.open && 0 < kept && kept <= all / 2;
        }})"""
    )
    assert found == [True] * len(NAMES)


def test_the_chance_of_so_many_or_more_can_be_looked_up(page):
    # Two d6 are alike within three rolls with the chance 91/216, and need a third with 25/36.
    answers = page.value(
        """const [variant, statistic, input, output] = all(".lookup :is(select, input, output)");
        variant.value = "yahtzee sides=6 dice=2 rolls=3";
        [["largest_group", 2], ["largest_group", -5], ["rolls_used", 3], ["rolls_used", 4]].map(
          (asked) => {
            [statistic.value, input.value] = asked;
            input.dispatchEvent(new Event("input", { bubbles: true }));
            return output.value;
          })"""
    )
    assert answers == ["42.130%", "100%", "69.444%", "0%"]
