"""This module sets up Jinja so that users' text is always escaped."""

from jinja2 import BaseLoader, Environment, StrictUndefined

from handfoot_harness.printing import printable
from handfoot_harness.ratings.ranks import ranks
from handfoot_harness.report import formatting


def html_templates(loader: BaseLoader) -> Environment:
    """Return a Jinja environment with the functions that write ratings as the terminal does."""
    environment = Environment(
        loader=loader,
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Escaping leaves in the marks that reverse the direction of the text around them.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.globals.update(
        margin=formatting.margin,
        ranks=ranks,
        rating=formatting.rating,
        signed=formatting.signed,
        table_notes=formatting.table_notes,
        unsigned=formatting.unsigned,
    )
    return environment
