"""The `handfoot bots` command lists the sample bots."""


def bots() -> None:
    """List the sample bots."""
    from rich.table import Table

    from handfoot_harness.bots.sources.manifest import read_manifest
    from handfoot_harness.bots.sources.samples import sample_folders
    from handfoot_harness.terminal.console import open_console

    table = Table("Bot", "Language", "Idea", box=None, pad_edge=False)
    manifests = {name: read_manifest(folder) for name, folder in sample_folders().items()}
    for name, manifest in sorted(manifests.items(), key=lambda item: item[1].language != "Python"):
        table.add_row(name, manifest.language, manifest.description)
    open_console().print(table)
