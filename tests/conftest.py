import pytest

from tests.commands import Handfoot
from tests.proxies import MockProxy


@pytest.fixture
def proxy():
    with MockProxy() as mock:
        yield mock


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """Tests leave the user's own cache of builds alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HANDFOOT_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # it would double each process's start
        yield


@pytest.fixture
def handfoot(tmp_path):
    """The command, run in the test's own folder."""
    with Handfoot(tmp_path) as command:
        yield command
