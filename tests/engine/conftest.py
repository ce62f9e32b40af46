import pytest

from handfoot import DUEL, PARTNERS

pytest.register_assert_rewrite("tests.engine.positions")


@pytest.fixture(params=[PARTNERS, DUEL], ids=["partners", "duel"])
def rules(request):
    return request.param
