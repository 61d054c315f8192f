import contextlib
import threading

from pipeline.support import progress


def test_silent_work_is_announced(monkeypatch):
    said, heard = [], threading.Event()

    def show(words, share):
        said.append((words, share))
        heard.set()

    monkeypatch.setattr(progress, "display", lambda: contextlib.nullcontext(show))
    with progress.announced("Quick"):
        pass
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0.01)
    with progress.announced("Slow"):
        heard.wait(60)
    assert set(said) == {("Slow", None)}
