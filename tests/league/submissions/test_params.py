import pytest

from tests.league.leagues import ServedLeague, bot

WITH_PARAM = (
    'from handfoot_bot import param\nparam("risk", 0)\nparam("share", 0.5)\nparam("model", "a")\n' + bot()
)


@pytest.mark.slow
def test_each_value_of_a_parameter_is_a_version_and_an_unknown_name_is_rejected(handfoot):
    club = ServedLeague(handfoot, games_per_pairing=0).serve("--trust-bots")
    flags = ("--league", club.address, "--token", club.invite("ada"))
    handfoot.write("cat.py", WITH_PARAM)
    for value in (1, 2):
        assert f"as version {value}" in handfoot("submit", f"cat.py:risk={value}", *flags).stdout
    assert "as version 3" in handfoot("submit", "cat.py:risk=2,share=0.1,model=1.1", *flags).stdout
    assert "Nothing has changed" in handfoot("submit", "cat.py:risk=2,share=0.10,model=1.1", *flags).stdout
    assert "as version 4" in handfoot("submit", "cat.py:risk=2,share=0.1,model=1.10", *flags).stdout
    assert "'risk'" in handfoot("submit", "cat.py:rsik=3", *flags, status=1).stdout
