import builtins
import re

import pytest

from pipeline.games.two_bust import console
from tests.helpers import cli

# The three examples of the game's description. Their line breaks are not known.
EXAMPLES = [
    """Enter the first player name: Julie Enter the second player name: Jack
    *******Julie's turn******** Scores: 6, 1, and 3. Julie's score: 10 (p)ass or (r)oll? r
    Scores: 1, 4, and 4. Julie's score: 19 *******Jack's turn******** Scores: 4, 4, and 6.
    Jack's score: 14 (p)ass or (r)oll? r Scores: 1, 3, and 6. Jack's score: 24
    Jack wins with a score of 24""",
    """Enter the first player name: Jill Enter the second player name: Julie
    *******Jill's turn******** Scores: 1, 3, and 4. Jill's score: 8 (p)ass or (r)oll? p
    *******Julie's turn******** Scores: 2, 5, and 1. Julie got at least one 2. Julie's score: 0
    Press <enter> to continue ... *******Jill's turn******** Scores: 2, 2, and 3.
    Jill got at least one 2. Jill's score: 0 Press <enter> to continue ...
    *******Julie's turn******** Scores: 6, 3, and 6. Julie's score: 15 (p)ass or (r)oll? p
    *******Jill's turn******** Scores: 5, 5, and 2. Jill got at least one 2. Jill's score: 0
    Press <enter> to continue ... *******Julie's turn******** Scores: 4, 1, and 1.
    Julie's score: 21 Julie wins with a score of 21""",
    """Enter the first player name: Julie Enter the second player name: Jack
    *******Julie's turn******** Scores: 6, 4, and 6. Julie's score: 16 (p)ass or (r)oll? r
    Scores: 1, 1, and 5. Julie's score: 23 *******Jack's turn******** Scores: 5, 4, and 6.
    Jack's score: 15 (p)ass or (r)oll? r Scores: 4, 1, and 3. Jack's score: 23
    Both players got the same score Julie: 23 scores Jack: 23 scores""",
]


@pytest.fixture
def script(monkeypatch):
    """Give the game its dice and its answers, and echo the answers as a terminal does."""

    def give(faces, answers):
        faces, answers = iter(faces), iter(answers)

        def type_in(prompt):
            answer = next(answers, EOFError)
            if isinstance(answer, type):
                raise answer
            print(prompt + answer)
            return answer

        monkeypatch.setattr(console, "roll_die", lambda: next(faces))
        monkeypatch.setattr(builtins, "input", type_in)

    return give


@pytest.mark.parametrize("transcript", EXAMPLES)
def test_the_examples_word_for_word(transcript, script, capsys):
    throws = re.findall(r"Scores: (\d), (\d), and (\d)", transcript)
    answers = re.findall(r"(?:name: |oll\? )(\w+)|continue", transcript)
    script([int(face) for throw in throws for face in throw], answers)
    console.main()
    assert capsys.readouterr().out.split() == transcript.split()


def test_main_calls_player_turn(script, monkeypatch, capsys):
    calls, scores = [], iter([5, 7, 20, 0])
    monkeypatch.setattr(console, "player_turn", lambda *given: calls.append(given) or next(scores))
    script([], ["A", "B"])
    console.main()
    assert calls == [("A", "B", 0), ("B", "A", 0), ("A", "B", 5), ("B", "A", 7)]
    assert "A wins with a score of 20" in capsys.readouterr().out


def test_answers_take_any_form_and_others_are_asked_again(script, capsys):
    script([1, 1, 1] * 3, [" R ", "x", "", "Roll", "PASS"])
    assert console.player_turn("A", "B", 4) == 13
    assert capsys.readouterr().out.count("(p)ass or (r)oll?") == 5


def test_names_have_a_default_and_are_never_markup(script, capsys):
    script([6, 6, 6] * 4, ["  ", "[red]{x}", "r", "r"])
    console.main()
    assert "Player 1: 36 scores\n[red]{x}: 36 scores" in capsys.readouterr().out


@pytest.mark.parametrize("ending", [EOFError, KeyboardInterrupt])
def test_leaving_is_clean(ending, script, capsys):
    script([1, 1, 1], ["A", "B", ending])
    console.main()
    assert "wins" not in capsys.readouterr().out


def test_a_person_against_a_strategy_under_other_rules():
    words = ["play", "two-bust", "player2=hold_at_15", "win_above=30", "seed=1"]
    game = cli(*words, input="Ann\n" + "r\n" * 200).stdout
    assert "second player name" not in game
    assert "Player 2's turn" in game
    assert not re.search(r"Player 2's score: \d+\n(\(p\)ass|Press)", game)
    assert int(re.search(r"wins with a score of (\d+)", game)[1]) > 30
    assert game == cli(*words, input="Ann\n" + "r\n" * 200).stdout


def test_the_end_of_input_ends_the_command():
    assert "input has ended" in cli("play", "pig", input="").stdout


def test_nobody_is_made_to_watch_an_endless_game():
    words = ["play", "two-bust", "players=always_roll", "win_above=250"]
    assert "would last" in cli(*words, status=2).stderr
