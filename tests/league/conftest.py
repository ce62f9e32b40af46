import pytest

from handfoot_harness.league.folder import create_league


@pytest.fixture
def league(tmp_path):
    """One that is not served."""
    return create_league(tmp_path / "league")


@pytest.fixture
def database(league):
    with league.database() as opened:
        yield opened
