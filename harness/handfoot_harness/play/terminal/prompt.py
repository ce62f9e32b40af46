"""This module draws a person's screen: the table, the log, the legal moves, and a line to type on."""

import math
from collections.abc import Sequence
from typing import Final

from rich.console import Console, Group, RenderableType
from rich.text import Text

from handfoot import Action, IllegalActionError, Phase, Rules, View
from handfoot_harness.formatting.rules_text import explain_rules
from handfoot_harness.frames import SPECTATOR, Frame, Viewpoint
from handfoot_harness.frames.words import plural, refusal_text
from handfoot_harness.play.game import GameInPlay
from handfoot_harness.play.terminal.typed_moves import MAX_LINE_LENGTH, brief_choices, read_moves
from handfoot_harness.terminal.card_table import CardTable
from handfoot_harness.terminal.help_lines import HelpPages, Section, key_line
from handfoot_harness.terminal.keys import REDRAW, draw, next_key, open_screen
from handfoot_harness.terminal.playback import Playback

_KEYS: Final = (
    ("Enter", "skips the wait while others play"),
    ("+ -  ↑ ↓", "shows their moves faster or slower; scrolls the log"),
)
QUIT: Final = ("quit", "exit")
HELP: Final = ("?", "h", "help")
UNDO: Final = ("u", "undo")
HINT: Final = "hint"
NOTHING_TO_UNDO: Final = (
    "There is nothing to undo. A discard, a question and any move that shows a hidden card are final."
)
_SCROLLS: Final = {"up": 1, "down": -1, "page up": 5, "page down": -5}


def moves_help(rules: Rules) -> Section:
    """Return the help on typing the moves that a person can choose under these rules."""
    red = ("r  red", "a red three on a clean canasta")
    ask = ("   ask K", "your partner for permission to close the kings; answer y or n")
    return "Moves", [
        ("d  draw", "two cards from the stock; automatic if you play alone and cannot take"),
        ("t  take", "from the pile, with two naturals that match its top card"),
        ("m  meld K", "three kings. meld K 2: two and a wild. meld KKKK2: those cards"),
        ("a  add K", "a king to the kings. add K 2: a wild to them. add KKK: three"),
        *[red] * (rules.red_threes == "place"),
        *[ask] * (rules.asking and rules.players == 4),
        ("d  discard 5", "ends your turn"),
        ("m k, a 9, d 5", "several at once: if one is refused, none is played"),
        ("T X R B", "stand for a ten, a joker, a red three and a black three"),
        ("u  undo", "takes back your last line, until you have seen a hidden card"),
        ("   hint", "shows what the `expert` bot would play"),
        ("quit", "leaves the game, unscored"),
    ]


def undo_text(undone: Sequence[Action]) -> str:
    return f"Taken back: {', '.join(undone)}" if undone else NOTHING_TO_UNDO


def first_viewpoint(game: GameInPlay) -> Viewpoint:
    """Return the viewpoint to start with. People who share a terminal start with every hand hidden."""
    return Viewpoint.of(*game.people) if len(game.people) == 1 else SPECTATOR


def _ends_round(frame: Frame) -> bool:
    return frame.to_act is None and len(frame.scores) < frame.rules.rounds


class Prompt:
    """This is the full screen on which people play."""

    def __init__(self, game: GameInPlay, pace: float) -> None:
        self.playback = Playback(game.frames, first_viewpoint(game), pace)
        self._game = game
        self._typed = self._remark = self._notice = ""
        self._scroll = 0
        self._help: HelpPages | None = None
        self._is_done = False

    async def run(self, console: Console) -> None:
        """Show the game and take moves, until the game is over or the person leaves."""
        playback = self.playback
        async with open_screen(console) as keys:
            while not self._is_done:
                due = math.inf if self._help else playback.advance(_ends_round)
                if playback.frame.result:
                    return
                if (view := self._question) and view.seat not in playback.viewpoint.seats:
                    playback.viewpoint = SPECTATOR
                if not keys.statistics().current_buffer_used:
                    draw(console, self)
                key = await next_key(keys, due, self._game if playback.has_caught_up else None)
                if key is None:
                    return
                if key != REDRAW:
                    await self._press(key)

    @property
    def _question(self) -> View | None:
        return self._game.question if self.playback.has_caught_up else None

    async def _press(self, key: str) -> None:
        scroll, self._scroll = self._scroll, 0
        if self._help:
            if not self._help.press(key):
                self._help = None
        elif key in _SCROLLS:
            self._scroll = min(max(scroll + _SCROLLS[key], 0), len(self.playback.log()) - 1)
        elif key == "?":
            self._open_help()
        elif key in ("+", "=", "-"):
            self.playback.change_pace(faster=key != "-")
        elif key == "enter":
            await self._enter()
        elif key == "backspace":
            self._typed = self._typed[:-1]
        elif key in ("escape", "\x15"):  # Ctrl-U
            self._typed = ""
        elif key == "\x04":  # Ctrl-D
            self._is_done = not self._typed
        elif len(key) == 1 and key.isascii() and key.isprintable():
            self._typed = (self._typed + key).lstrip()[:MAX_LINE_LENGTH]

    def _open_help(self) -> None:
        rules = self.playback.frame.rules
        self._help = HelpPages(moves_help(rules), ("Keys", _KEYS), *explain_rules(rules))

    async def _enter(self) -> None:
        playback, view, word = self.playback, self._question, self._typed.strip().lower()
        self._remark = self._notice = ""
        if word in QUIT:
            self._is_done = True
        elif word in HELP:
            self._typed = ""
            self._open_help()
        elif word == "q":
            self._remark, self._typed = "To leave the game unscored, type quit.", ""
        elif _ends_round(playback.frame):
            playback.go_to(playback.step + 1)
        elif view is None:  # what is typed ahead stays: nobody should move before they see the table
            if not playback.seek(1, _ends_round):
                playback.go_to(math.inf)
        elif view.seat not in playback.viewpoint.seats:
            playback.viewpoint, self._typed = Viewpoint.of(view.seat), ""
        elif word in UNDO:
            self._typed, self._notice = "", undo_text(self._game.undo())
            playback.go_to(math.inf)
        elif word == HINT and (hint := self._game.hint()):
            self._typed, self._notice = "", hint.text
        elif word:
            self._typed = ""
            try:
                actions = read_moves(word, view)
            except IllegalActionError as error:
                self._remark = refusal_text(error)
            else:
                step = playback.step
                await self._game.answer(view.seat, actions)
                playback.go_to(step + len(actions))

    def __rich__(self) -> RenderableType:
        if self._help:
            return self._help
        playback, log = self.playback, self.playback.log()
        remark = [Text(self._remark, "bold red")] if self._remark else []
        notice = [Text(self._notice, "bold cyan")] if self._notice else []
        line = Text.assemble(("> ", "bold green"), self._typed, ("█", "green"), overflow="fold")
        commands = "undo · hint" if self._game.can_undo else "hint"
        caption = f"log: {self._scroll} lines back" if self._scroll else f"{commands} · ? help"
        footer = Group(*remark, *notice, self._advice(), line)
        return CardTable(playback.frame, log[: len(log) - self._scroll], caption, footer)

    def _advice(self) -> Text:
        playback, frame, view = self.playback, self.playback.frame, self._question
        if _ends_round(frame):
            return key_line("Enter:deals the next round")
        if view is None:
            return key_line("Enter:skip the wait", f"+ -:pace {playback.pace:g} s", "↑ ↓:log")
        if view.seat not in playback.viewpoint.seats:
            name = frame.seats[view.seat].name
            return Text(f"Pass the keyboard to {name} (seat {view.seat}), who presses Enter.", "bold")
        choices = Text(" · ").join(Text(choice, "bold") for choice in brief_choices(view))
        return Text.assemble((f"{situation(view)}: ", "bold green"), choices)


def situation(view: View) -> str:
    """Return a few words that say what the person has to decide."""
    if view.question:
        return f"May your partner close the {plural(view.question)}"
    if view.phase is Phase.PLAY and view.us.points and not view.us.opened:
        return f"{view.us.threshold - view.us.points} more to open"
    if "take" in view.legal and (taken := len(view.effect("take").taken)) < len(view.pile):
        return f"Your move (a take gets {taken} of {len(view.pile)} cards)"
    return "Your move"
