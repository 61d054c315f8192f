"""The `pipeline` command."""


def main() -> None:
    """Run the command that the process's arguments name."""
    from pipeline.cli import process

    process.prepare()

    from pipeline.cli.commands import app

    app(prog_name="pipeline")
