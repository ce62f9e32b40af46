"""This module sets up Jinja so that users' text is always escaped."""

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined

from handfoot_harness.formatting import figures
from handfoot_harness.formatting.rules_text import explain_rules
from handfoot_harness.printing import printable
from handfoot_harness.ratings.ranks import ranks


def html_templates(loader: BaseLoader) -> Environment:
    """Return a Jinja environment with the functions that write ratings as the terminal does."""
    environment = Environment(
        loader=ChoiceLoader([loader, PackageLoader(__package__), PackageLoader(__package__, "static")]),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Escaping leaves in the marks that reverse the direction of the text around them.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.globals.update(
        explain_rules=explain_rules,
        margin=figures.margin,
        ranks=ranks,
        rating=figures.rating,
        signed=figures.signed,
        table_notes=figures.table_notes,
        unsigned=figures.unsigned,
    )
    return environment
