import pytest

from tests.commands import Handfoot
from tests.proxies import MockProxy


def pytest_collection_modifyitems(items):
    """Start with the files that allow their tests the most time, so that none is left running alone."""
    allowed = {}
    for item in items:
        if mark := item.get_closest_marker("timeout"):
            allowed[item.path] = max(allowed.get(item.path, 0), mark.args[0])
    items.sort(key=lambda item: -allowed.get(item.path, 0))


@pytest.fixture
def proxy():
    with MockProxy() as mock:
        yield mock


@pytest.fixture(scope="module")
def browser():
    from tests.browser import open_browser  # here, because only some tests need Playwright

    with open_browser() as browser:
        yield browser


@pytest.fixture
def page(browser, request):
    from tests.browser import checked_page

    with checked_page(browser, **getattr(request, "param", {})) as page:
        yield page


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """Tests leave the user's own cache of builds alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HANDFOOT_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # it would double each process's start
        yield


@pytest.fixture
def share_builds(tmp_path_factory, worker_id, monkeypatch):
    """Compile a starter's dependencies once for all tests, which takes minutes in Go and Rust.

    Call it with the language, and with a league if that is to build the starter.
    """
    base = tmp_path_factory.getbasetemp()
    shared = base if worker_id == "master" else base.parent

    def share(language, league=None):
        prebuilds = shared / f"{language}-cache" / "sandbox-builds-prebuilds"
        prebuilds.mkdir(parents=True, exist_ok=True)
        monkeypatch.setenv("HANDFOOT_CACHE", str(prebuilds.parent))
        if league:
            league.cache.mkdir(exist_ok=True)
            (league.cache / prebuilds.name).symlink_to(prebuilds)

    return share


@pytest.fixture
def handfoot(tmp_path):
    """The command, run in the test's own folder."""
    with Handfoot(tmp_path) as command:
        yield command
