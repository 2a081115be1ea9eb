"""`topicd completion`."""

import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a script that completes commands and flags in a shell.

    \b
    Examples:
      eval "$(topicd completion bash)"
      topicd completion fish > ~/.config/fish/completions/topicd.fish
    """
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(context.find_root().command, {}, "topicd", "_TOPICD_COMPLETE").source())
