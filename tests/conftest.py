import signal

import pytest
from explorer_server import PROGRAM, Served

# A shell starts a background job with Ctrl-C ignored, and so it would be in the commands that
# these tests start and then interrupt.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def survive_closed_sockets():
    """Importing vcdvcd makes a write to a closed socket kill the process rather than raise."""
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)


@pytest.fixture
def file(tmp_path):
    """The program that a user opens in the explorer."""
    path = tmp_path / "mine.s"
    path.write_bytes(PROGRAM.encode())
    return path


@pytest.fixture
def served(tmp_path, file):
    with Served(tmp_path / "drafts", file) as served:
        yield served
