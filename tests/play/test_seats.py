import pytest

from handfoot import DUEL, PARTNERS
from handfoot_harness.errors import UsageError
from handfoot_harness.play.seats import read_seats


@pytest.mark.parametrize(
    ("written", "rules", "names"),
    [
        ("greedy greedy", DUEL, "greedy greedy-2"),
        ("greedy random", PARTNERS, "greedy random greedy random"),
        ("greedy random greedy steady", PARTNERS, "greedy random greedy steady"),
        ("ada=human attach Human human", PARTNERS, "ada attach human human-2"),
    ],
)
def test_only_partners_that_are_written_alike_share_a_name(tmp_path, written, rules, names):
    assert [each.name for each in read_seats(written.split(), rules, tmp_path)] == names.split()


@pytest.mark.parametrize(
    ("written", "why"),
    [
        ("human", "two or four seats, not 1"),
        ("human greedy greedy", "two or four seats, not 3"),
        ("human greedy human greedy", "rules are for two players"),
        ("[red]x=human greedy", "cannot be a name"),
        ("human=greedy greedy", "reserved"),
    ],
)
def test_wrong_seats_are_refused(tmp_path, written, why):
    with pytest.raises(UsageError, match=why):
        read_seats(written.split(), DUEL, tmp_path)
