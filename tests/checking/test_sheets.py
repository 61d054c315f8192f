"""Files of claims, of histograms and of trials, as people save them."""

import io
import json
import re
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import pipeline
from pipeline.checking import checks, plots
from pipeline.config import arguments
from tests.helpers import cli, write
from tests.rules.games import CRAPS, save

CLASS = """name,trials,hits,rate,mean,statistic,rolls
Zoë,10000,459,,,,
=Ben,100000,,1.33%,,,
Cy,1000,,0.046,,,
Eve,100000,,,11.1,rolls_used,1000
"""
VERDICTS = ["consistent", "inconsistent", "consistent", "consistent"]
EUROPEAN = CLASS.replace(",", ";").replace(".", ",")


def checked(content, *words, name="sheet.csv", status=0):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return cli("check", *words, "--file", name, "--format", "json", status=status)


def rows_of(*arguments, **options):
    return pd.DataFrame(json.loads(checked(*arguments, **options).stdout))


def test_a_class_comes_back_in_order_with_its_names_and_one_correction():
    rows = rows_of(CLASS, "yahtzee", status=1)
    assert rows["name"].tolist() == ["Zoë", "=Ben", "Cy", "Eve"]
    assert rows["verdict"].tolist() == VERDICTS
    assert rows["rolls"].tolist() == [3, 3, 3, 1000]
    assert "named beforehand" in rows["hint"][1]
    assert (
        "\n'=Ben,"
        in cli("check", "yahtzee", "--file", "sheet.csv", "--format", "csv", status=1).stdout
    )
    assert "Line 3, =Ben: Hint" in cli("check", "yahtzee", "--file", "sheet.csv", status=1).stdout
    alone, among = (
        pipeline.check("yahtzee", data=pd.DataFrame({"hits": [70, *[46] * n]}), trials=1000)
        for n in (0, 29)
    )
    assert among["p_adjusted"][0] == pytest.approx(30 * alone["p_value"][0])
    assert (alone["verdict"][0], among["verdict"][0]) == ("inconsistent", "consistent")


@pytest.mark.parametrize(
    "content",
    [
        EUROPEAN,
        "sep=;\n" + EUROPEAN.replace("%", " %"),
        EUROPEAN.encode("cp1252"),
        CLASS.replace(",", "\t").encode("utf-16"),
        CLASS.encode("utf-8-sig"),
        CLASS.replace("\n", "\r\n"),
        CLASS.replace("\n", "\r"),
        CLASS.replace(",", " , "),
        CLASS.replace("1.33%", '"1,33%"').replace("100000", '"100,000"'),
        CLASS.replace("trials,hits,rate", "TRIALS,Hits,Rate").replace("rolls_used", "Rolls Used"),
        CLASS.replace("rate", "Rate (%)").replace("1.33%", "1.33").replace("0.046", "4.6"),
        "Period 3: Yahtzee, trials\n\n" + CLASS.replace("\nCy", "\n\n,,,,,,\nCy") + "\n\n",
        CLASS.replace(",rolls\n", ',rolls,"Any\nremarks"\n'),
        CLASS.replace("rate", '"Rate\r\n(%)"').replace("0.046", "4.6"),
        '"A title with a stray quote\n' + CLASS,
        CLASS.replace("\n", ",,\n").replace("459", "459.0"),
    ],
)
def test_sheets_as_people_save_them(content):
    same = ["name", "experiment", "trials", "hits", "mean", "p_adjusted", "verdict"]
    assert rows_of(content, "yahtzee", status=1)[same].equals(
        rows_of(CLASS, "yahtzee", status=1)[same]
    )


def test_excel_parquet_and_a_dataframe():
    frame = pd.read_csv(io.StringIO(CLASS))
    frame.to_parquet("class.parquet")
    with pd.ExcelWriter("class.xlsx") as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="About")
        frame.to_excel(book, startrow=2, startcol=1, index=False)
    for data in ("class.xlsx", "class.parquet", frame, frame.set_index("name")):
        rows = pipeline.check("yahtzee", data=data)
        assert (rows["verdict"].tolist(), rows["name"][3]) == (VERDICTS, "Eve")


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("Dee,1000,,4.6,,,", "for a percentage write 4.6%"),
        ("Dee,1000,,4,61%,,,3", "more cells than the header"),
        ("Dee,10.000,459,,,,", "dots between thousands"),
        ("Dee,1000,absent,,,,", "hits: 'absent' is not a number"),
        ("Dee,,45,,,,", "it has no trials"),
        ("Dee,1000", "it has no hits, rate or mean"),
        ("Dee,1000,45,,,,0", "rolls: '0' is outside the limits"),
    ],
)
def test_an_unreadable_row_is_named_and_hides_no_other(row, problem):
    result = checked(CLASS.replace("=Ben,100000,,1.33%,,,", row), "yahtzee", status=2)
    assert "sheet.csv:3: " in result.stderr
    assert problem in result.stderr
    rows = json.loads(result.stdout)
    assert [row["verdict"] for row in rows] == [
        "consistent",
        "unreadable",
        "consistent",
        "consistent",
    ]
    assert rows[1]["name"] == "Dee"


def test_rows_can_name_games_but_never_run_a_file():
    save(CRAPS + "\nopen('ran', 'w').close()", "other.py")
    sheet = "game,outcome,hits,win_above\npig,,535,\n2-bust,tie,20,10\nother.py,,493,\n"
    result = checked(sheet, "trials=1000", status=2)
    assert [row["game"] for row in json.loads(result.stdout)] == ["pig", "two-bust", None]
    assert "cannot run a file" in result.stderr
    assert not Path("ran").exists()


def test_histograms():
    fair = "value,hits\n-1,1250\n1,750\n2,150\n3,10\n"
    assert rows_of(fair, "chuck-a-luck")["p_value"].item() == pytest.approx(1)
    assert rows_of(fair.replace("2,150\n3,10", "2+,160"), "chuck-a-luck")[
        "p_value"
    ].item() == pytest.approx(1)
    assert rows_of(fair + "0,1\n", "chuck-a-luck", status=1)["p_value"].item() == 0
    assert "add up to 2,160" in checked(fair, "chuck-a-luck", "trials=2000", status=2).stderr
    two = "name,value,hits\nA,-1,1250\nA,1+,910\nB,-1,910\nB,1+,1250\n"
    assert rows_of(two, "chuck-a-luck", status=1)[["name", "verdict"]].to_numpy().tolist() == [
        ["A", "consistent"],
        ["B", "inconsistent"],
    ]


def test_all_outcomes_together():
    rows = rows_of("outcome,hits\nPlayer 1 wins,5076\nplayer2_wins,4924\n", "two-bust", status=1)
    assert (rows["trials"].tolist(), rows["hits"].tolist()) == ([10_000] * 3, [5076, 4924, 0])
    assert "ties given to player 1" in rows["hint"][2]
    assert "no row for tie" in cli("check", "two-bust", "--file", "sheet.csv", status=1).stderr
    assert "or a row for none" in checked("outcome,hits\nyahtzee,46\n", "yahtzee", status=2).stderr


@pytest.mark.parametrize("table", ["trials", "distributions", "rates", "statistics"])
def test_our_own_tables_get_our_own_p_values(table):
    cli("run", write("game: [yahtzee, craps]\ntrials: 5000\nrecord_trials: all"))
    pd.read_parquet(f"results/{table}").to_csv("ours.csv", index=False)
    expected = {t: pipeline.load(table=t)["p_value"].tolist() for t in ("rates", "statistics")}
    for data in (f"results/{table}/test.parquet", "ours.csv"):
        rows = pipeline.check(data=data)
        if table in ("trials", "rates"):
            assert rows.dropna(subset="outcome")["p_value"].tolist() == pytest.approx(
                expected["rates"]
            )
        if table in ("trials", "distributions"):
            assert rows.dropna(subset="statistic")["p_value"].tolist() == pytest.approx(
                expected["statistics"]
            )
        assert len(rows) >= 3


def test_a_students_own_trials():
    sheet = (
        "My run\nTrial;Yahtzee;Rolls used\n" + "1;FALSE;3\n" * 954 + ";;\n\n" + "2;TRUE;3,0\n" * 46
    )
    rows = rows_of(sheet, "yahtzee")
    assert (rows["hits"][0], rows["verdict"][0]) == (46, "consistent")
    assert (rows["statistic"][1], rows["trials"][1]) == ("rolls_used", 1000)
    assert (
        "sheet.csv:1005: rolls_used: 'x'"
        in checked(sheet + "3;TRUE;x\n", "yahtzee", status=2).stderr
    )


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "no line names the columns"),
        ("a,b\n1,2", "a.csv", "no line names the columns"),
        ("name,trials,hits\n", "a.csv", "no rows under its header"),
        ("name,hits\nA,4", "a.csv", "give trials=N"),
        ("trials,wins\n9,4", "a.csv", "no column hits, rate or mean"),
        ("trials,hits,Hits\n9,4,4", "a.csv", "two columns are called hits"),
        ("trial,won\n1,0", "a.csv", "none of the columns that check knows"),
        ("outcome\nyahtzee\nno_yahtzee", "a.csv", "a.csv:3: outcome: .* write yahtzee or none"),
        ("outcome,hits\nyahtzee,4\nmiss,9", "a.csv", "a.csv:3: unknown outcome 'miss'"),
        ("statistic,value,hits\nrolls_used,1,4\nRols,2,9", "a.csv", "a.csv:3: unknown .*'Rols'"),
        ("statistic,value,hits\nrolls_used,1,4\nrolls_used,x,9", "a.csv", "a.csv:3: 'x' is not"),
        ("not a workbook", "a.xlsx", "cannot be read"),
        ("not Parquet", "a.parquet", "cannot be read"),
    ],
)
def test_a_file_that_cannot_be_used(content, name, message):
    assert re.search(message, checked(content, "yahtzee", name=name, status=2).stderr)


def test_a_total_under_the_rows_is_no_claim():
    rows = rows_of("name,trials,rate\nA,1000,4.6%\nB,1000,4.7%\nTotal:,2000,9.3%", "yahtzee")
    assert rows["name"].tolist() == ["A", "B"]
    bars = "value,hits\n1,8\n2,119\n3,9873\nTOTAL,10000"
    assert rows_of(bars, "yahtzee", "statistic=rolls_used")["trials"].tolist() == [10000]


def test_plots():
    Path("class.csv").write_text(CLASS, encoding="utf-8")
    found = checks.check(arguments.from_words("yahtzee", []), Path("class.csv"), {}, None)
    rates, mean = plots.funnels(found)
    assert rates.points["value"].tolist() == [0.0459, 0.0133, 0.046]
    assert rates.points["failed"].tolist() == [False, True, False]
    assert rates.band(1000, 0.999) == (0.026, 0.069)
    assert mean.points["value"].item() == 11.1
    cli("check", "yahtzee", "--file", "class.csv", "--plot", "class.svg", status=1)
    assert "=Ben" in Path("class.svg").read_text(encoding="utf-8")
    bars = pd.DataFrame({"value": [-1, 1], "hits": [6, 4]})
    pipeline.check("chuck-a-luck", data=bars, plot="bars.png")
    assert Path("bars.png").read_bytes().startswith(b"\x89PNG")
    ((*_, drawn),) = plots.histograms(
        checks.check(arguments.from_words("chuck-a-luck", []), bars, {}, None)
    )
    assert drawn.rows["simulated"].tolist() == [0.6, 0.4, 0, 0]
    assert (
        ".png" in cli("check", "yahtzee", "hits=1", "trials=9", "--plot", "a.doc", status=2).stderr
    )


@pytest.mark.parametrize(
    ("heading", "value", "style", "claim"),
    [
        ("rate", 0.04, "0.00%", "rate=4.00%"),
        ("rate", 0.04, "0.00\\ %", "rate=4.00%"),
        ("rate", 0.04, "0.0000", "rate=0.0400"),
        ("rate", 0.04603, "0%", "rate=4.603%"),
        ("rate", 0.04, "General", "rate=0.04"),
        ("rate", 0.04, "0.00E+00", "rate=0.04"),
        ("Rate (%)", 0.046, "0.0%", "rate=4.6%"),
        ("Rate (%)", 4, "#,##0.00", "rate=4.00%"),
    ],
)
def test_a_cell_has_the_digits_that_excel_shows(heading, value, style, claim):
    book = openpyxl.Workbook()
    book.active["B2"], book.active["C2"] = "trials", heading
    book.active["B3"], book.active["C3"] = 100_000, value
    book.active["C3"].number_format = style
    book.save("class.xlsx")
    assert pipeline.check("yahtzee", data="class.xlsx")["claim"].item() == claim


def test_a_pass_that_is_owed_to_rounding_says_so():
    sheet = "name,trials,rate\nAnn,1000000,5%\nBo,1000000,4.6%"
    assert rows_of(sheet, "yahtzee")["note"].isna().tolist() == [False, True]
    assert (
        "Line 2, Ann: It passes only as a rounded figure, for anything from 4.5000% to 5.5000%"
        in cli("check", "yahtzee", "--file", "sheet.csv").stdout
    )


def test_hits_and_a_rate_must_agree():
    rates = ["4.59%", "4.6%", "4.5%", "4.59", "0.0459", "9.6%"]
    sheet = "\n".join(["trials,hits,rate", *(f"10000,459,{rate}" for rate in rates)])
    rows = rows_of(sheet, "yahtzee", status=2)
    assert rows["verdict"].tolist() == ["consistent"] * 5 + ["unreadable"]
    assert "are 4.5900%, and not the rate '9.6%'" in rows["note"][5]
