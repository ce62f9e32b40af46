"""The `handfoot rules` command explains a rule set, or prints it as a file to edit."""

from typing import Annotated

from typer import Argument, Option


def rules(
    name: Annotated[
        str, Argument(metavar="[NAME|FILE]", help="partners, duel, family, family-duel, or a rules file.")
    ] = "partners",
    toml: Annotated[bool, Option("--toml", help="Print the rules as a commented file to edit.")] = False,
) -> None:
    """Explain a rule set in plain words."""
    from rich.text import Text

    from handfoot_harness.formatting.rules_text import explain_rules
    from handfoot_harness.model.rules_files import load_rules, rules_name, rules_toml
    from handfoot_harness.terminal.console import open_console
    from handfoot_harness.terminal.help_lines import help_table

    chosen = load_rules(name)
    if toml:
        print(rules_toml(chosen), end="")
        return
    console = open_console()
    console.print(Text(f"Hand and Foot: {rules_name(chosen)}\n", "bold"))
    console.print(help_table(*explain_rules(chosen)), width=min(console.width, 100))
