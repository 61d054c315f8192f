import pytest

import pipeline
from tests.helpers import python


def test_the_public_names():
    assert " ".join(pipeline.__all__) == (
        "Die End InputError PipelineWarning Play Rules check exact load run simulate strategy tune"
    )
    assert all(getattr(pipeline, name).__doc__ for name in pipeline.__all__)


@pytest.mark.parametrize(
    "call",
    [
        lambda: pipeline.exact(None),
        lambda: pipeline.exact("yahtzee", sides=True),
        lambda: pipeline.exact("yahtzee", sides=None),
        lambda: pipeline.exact("yahtzee", sides=float("nan")),
        lambda: pipeline.exact("yahtzee", sides=10**5000),
        lambda: pipeline.exact("yahtzee", seed=range(10**12)),
        lambda: pipeline.exact("yahtzee", sides={"a": 1}),
        lambda: pipeline.simulate("yahtzee", table="policy"),
        lambda: pipeline.check("yahtzee", hits=[1, 2], trials=9),
        lambda: pipeline.run("nothing.yaml"),
        lambda: pipeline.run({"game": "pig"}),
        lambda: pipeline.run([]),
        lambda: pipeline.load(),
        lambda: pipeline.load(7),
    ],
)
def test_bad_input_raises_input_error(call):
    with pytest.raises(pipeline.InputError):
        call()


def test_a_script_needs_no_main_guard_and_nothing_is_printed():
    script = python(
        "import pipeline, pathlib\n"
        "pathlib.Path('a.yaml').write_text('game: yahtzee')\n"
        "assert pipeline.run('a.yaml').equals(pipeline.load())\n"
    )
    assert (script.returncode, script.stdout, script.stderr) == (0, "", "")
