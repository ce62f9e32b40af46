"""This module writes a replay as one HTML file, which needs no server and makes no request."""

import base64
import hashlib
import json
import re
from dataclasses import replace
from importlib.resources import files
from typing import Any, Final

from jinja2 import PackageLoader
from markupsafe import Markup

from handfoot_harness import web
from handfoot_harness.formatting.html_templates import html_templates
from handfoot_harness.frames.stored_games import StoredGame
from handfoot_harness.model.game_ids import game_name
from handfoot_harness.reviews.browser_data import chances_json, mistakes_json
from handfoot_harness.web.game_routes import details_json, frames_json
from handfoot_harness.web.site import STATIC_PACKAGES
from handfoot_harness.web.source import Replay

_MAIN_SCRIPT: Final = "replay_page.js"
_POLICY: Final = "default-src 'none'; script-src data: 'sha256-{}'; style-src 'unsafe-inline'; img-src data:"
_IMPORT: Final = re.compile(r'from "\./([\w.]+)"')


def render_replay(
    stored: StoredGame, *, seat: int | None = None, step: int = 0, spoilers: bool = True
) -> str:
    """Return the page, which opens at `step`. With a `seat`, it holds only the cards that this seat saw."""
    scripts = _script_urls(_MAIN_SCRIPT, {})
    main_script = scripts.pop(_MAIN_SCRIPT)
    import_map = json.dumps({"imports": scripts})
    digest = base64.b64encode(hashlib.sha256(import_map.encode()).digest()).decode()
    environment = html_templates(PackageLoader(web.__name__))
    environment.globals.update(
        root="",
        links=(),
        source={"title": "replay", "rules": stored.played.record.rules},
        game_name=game_name,
        icon=_data_url("image/svg+xml", _static_text("icon.svg")),
        stylesheet=lambda name: Markup("<style>%s</style>") % Markup(_static_text(name)),
    )
    return environment.get_template("single_file.html").render(
        number=stored.number,
        replay=None,
        seat=seat,
        step=step,
        spoilers=spoilers,
        answers=_answers(stored, seat),
        main_script=main_script,
        import_map=Markup(import_map),
        policy=_POLICY.format(digest),
    )


def _answers(stored: StoredGame, seat: int | None) -> dict[str, Any]:
    """Return what a server would answer to each request of the page."""
    played = replace(stored.played, fault_output="")  # the file is passed on, and output may hold secrets
    record = played.record
    replay = Replay(played, time=stored.time, is_private=True)
    views = [None, *range(record.rules.players)] if seat is None else [seat]
    queries = {each: "" if each is None else f"?seat={each}" for each in views}
    return {
        "details": details_json(stored.number, replay),
        "chances": chances_json(record),
        **{
            f"mistakes{query}": mistakes_json(record, None if each is None else [each])
            for each, query in queries.items()
        },
        **{f"frames{query}": frames_json(replay, each) for each, query in queries.items()},
    }


def _script_urls(name: str, urls: dict[str, str]) -> dict[str, str]:
    """Add a script and all that it imports to `urls`. An import map must resolve their names."""
    if name not in urls:
        source = _static_text(name)
        urls[name] = _data_url("text/javascript", _IMPORT.sub(r'from "\1"', source))
        for imported in _IMPORT.findall(source):
            _script_urls(imported, urls)
    return urls


def _static_text(name: str) -> str:
    paths = (files(package) / folder / name for package, folder in STATIC_PACKAGES)
    return next(path for path in paths if path.is_file()).read_text(encoding="utf-8")


def _data_url(media_type: str, text: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(text.encode()).decode()}"
