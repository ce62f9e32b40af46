import pytest

from handfoot_harness.errors import HandfootError
from handfoot_harness.league.rate_limits import RateLimitedError, RateLimiter
from tests.league.leagues import ServedLeague


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.mark.parametrize(
    ("address", "same", "other"),
    [("192.0.2.1", "::ffff:192.0.2.1", "192.0.2.2"), ("2001:db8::1", "2001:db8::2", "2001:db8:0:1::1")],
)
def test_each_client_has_its_own_allowance_which_refills(address, same, other):
    limiter = RateLimiter("requests", 2, clock := Clock())
    limiter.count(address), limiter.count(address), limiter.count(other)
    with pytest.raises(RateLimitedError, match="in 30 s"):
        limiter.count(same)
    clock.now = 30
    limiter.count(address)


def test_a_class_behind_one_address_stays_within_the_default_limit(league):
    """200 members open a replay, with its three requests for data and 20 static files, every five seconds."""
    limiter = RateLimiter("requests", league.settings.requests_per_minute, clock := Clock())
    for clock.now in range(0, 600, 5):
        for _ in range(200):
            limiter.count("192.0.2.1", 4 + 20 * 0.1)
    with pytest.raises(RateLimitedError):
        limiter.count("192.0.2.1", league.settings.requests_per_minute)


@pytest.mark.slow
def test_a_client_over_a_limit_gets_429_and_a_right_token_still_works(handfoot):
    club = ServedLeague(handfoot, requests_per_minute=12, failed_sign_ins_per_minute=1).serve("--trust-bots")
    token = club.invite("ada")
    with club.browser() as browser, club.client("wrong") as client:
        answers = [browser.post("/sign-in", data={"token": each}) for each in ("wrong", "wrong", token)]
        assert [answer.status_code for answer in answers] == [403, 429, 303]
        with pytest.raises(HandfootError, match="too many wrong tokens"):
            client.logs("cat")
        refusal = next(answer for _ in range(100) if (answer := browser.get("/health")).is_error)
        assert (refusal.status_code, int(refusal.headers["retry-after"]) > 0) == (429, True)
        assert browser.get("/health", headers={"x-forwarded-for": "192.0.2.1"}).is_success
        with pytest.raises(HandfootError, match="too many requests"):
            [client.standings() for _ in range(10)]
