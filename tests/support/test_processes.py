import os
import sys
import time

from pipeline.support import processes


def test_a_worker_that_keeps_much_is_not_restarted():
    def keep(megabytes):
        vars(sys).setdefault("kept", []).append(b"x" * megabytes * 10**6)
        time.sleep(1.1 if megabytes else 0)  # loky looks at memory once a second
        return os.getpid()

    with processes.executor(1) as executor:
        workers = {executor.submit(keep, megabytes).result() for megabytes in (0, 350, 0)}
    assert len(workers) == 1
