"""The `pipeline` command."""


def main() -> None:
    """Run the command that the process's arguments name."""
    try:
        from pipeline.cli import process

        process.prepare()
    except KeyboardInterrupt:  # before the signals were ours
        raise SystemExit(130) from None
    with process.last_resort():
        from pipeline.cli.commands import app

        app(prog_name="pipeline")
