"""This package reviews games: it prices each decision, and adds the costs up to a bot's leaks.

docs/review.md describes the method. Nothing here depends on a terminal or a browser. The ways in are:

- `review.review_source`, for bots' leaks over many games;
- `game_review.game_mistakes`, for the mistakes of one game;
- `win_chances`, for the chance of winning and the turning points;
- `hints.hint`, for a person who is playing.
"""
