import pytest

from pipeline.support import fingerprint


def test_a_pattern_that_matches_no_source_is_refused():
    with pytest.raises(FileNotFoundError, match="moved"):
        fingerprint.of_source("dice/*.py", "moved/*.py")
