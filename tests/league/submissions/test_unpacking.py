"""What a member is told about an archive that they upload."""

import io
import zipfile

import pytest

from handfoot_harness.errors import HandfootError
from tests.league.leagues import MANIFEST, ServedLeague, bot, zipped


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


def test_the_submit_page_stores_no_private_file(handfoot):
    public = {"bot.toml": MANIFEST, "main.py": bot(), ".gitignore": "key.txt\nvendor/\n", "vendor/a.py": ""}
    archive = zipped(public | {".env": "KEY=1", "key.txt": "1"})
    club = ServedLeague(handfoot).serve("--trust-bots")
    token = club.invite("ada")

    def kept():
        return {path.name for path in (club.folder / "bots").rglob("*")}

    with club.browser(token) as browser:
        assert browser.post("/submit", files={"bot": ("larch.zip", archive)}).is_redirect
    assert "a.py" in kept() and not {".env", "key.txt"} & kept()
    # The command has already chosen its files, and sends an ignored one if it is committed.
    club.send(token, "larch=larch.zip", archive)
    assert "key.txt" in kept() and ".env" not in kept()
