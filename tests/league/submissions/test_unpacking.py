"""What a member is told about an archive that they upload."""

import io
import zipfile

import pytest

from handfoot_harness.errors import HandfootError
from tests.league.leagues import ServedLeague


@pytest.mark.slow
def test_a_member_learns_what_was_left_out_and_how_to_shrink_an_archive(handfoot):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("model.bin", "")
        archive.writestr("larch/bot.toml", "run = 'false'")
    club = ServedLeague(handfoot, upload_mib=1).serve()
    token = club.invite("ada")
    _, log = club.submit(token, "larch.zip", packed.getvalue())
    assert "Warning: larch: its copy leaves out 'model.bin'" in log
    with pytest.raises(HandfootError, match="Pack the archive again without"):
        club.send(token, "big.zip", bytes(2**21))
    assert club.stop() == 0
