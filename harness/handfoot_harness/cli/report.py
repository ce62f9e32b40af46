"""`handfoot report`."""

import json
from pathlib import Path

from handfoot_harness.cli import options


def report(folder: options.RunFolder, as_json: options.AsJson = False) -> None:
    """Show a run's results again."""
    print_report(folder, as_json=as_json)


def print_report(folder: Path, *, as_json: bool, brief: bool = False) -> None:
    from handfoot_harness.display.console import open_console
    from handfoot_harness.display.summary import print_summary
    from handfoot_harness.report.summary import summarize_run

    summary = summarize_run(folder, brief=brief)
    if as_json:
        print(json.dumps(summary.to_json(), allow_nan=False))
    else:
        print_summary(open_console(), summary)
