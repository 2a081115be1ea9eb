"""What commands share: the options that settings give them, and the types of their own options."""

import functools
import os
from collections.abc import Callable
from typing import Any

import click

from ..settings import DECLARED, Group, flag, parse_duration, parse_time, resolve

Command = Callable[..., None]


class Parsed(click.ParamType[Any]):
    """An option's type, from a parser that raises ValueError."""

    def __init__(self, name: str, parse: Callable[[str], Any]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except ValueError as error:
            self.fail(str(error), param, ctx)


TIME = Parsed("time", parse_time)
DURATION = Parsed("duration", parse_duration)
FILES = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False))


def with_settings(*wanted: Group | str) -> Callable[[Command], Command]:
    """Give a command `--config` and these settings, by group or by name, as its first argument, a `Settings`.

    Put it directly above the function, below the command's own options.
    """
    names = [name for name, declared in DECLARED.items() if name in wanted or declared.group in wanted]

    def decorate(function: Command) -> Command:
        @functools.wraps(function)
        def command(config: str | None, **arguments: Any) -> None:
            flags = {name: value for name in names if (value := arguments.pop(name)) != ()}
            function(resolve(names, flags, os.environ, config), **arguments)

        for option in reversed([_CONFIG, *map(_option, names)]):
            option(command)
        return command

    return decorate


_CONFIG = click.option(
    "--config",
    envvar="TOPICD_CONFIG",
    type=click.Path(readable=False),
    metavar="FILE",
    help="TOML file of settings. TOPICD_* variables override it, and flags override those.",
)


def _option(name: str) -> Callable[[Command], Command]:
    declared = DECLARED[name]
    help = declared.help if declared.shown == "none" else f"{declared.help}  [default: {declared.shown}]"
    if not declared.metavar:
        return click.option(f"{flag(name)}/--no-{flag(name)[2:]}", name, default=None, help=help)
    # Values stay text here, so that all three layers go through the setting's one parser.
    kind = click.Path(readable=False) if declared.metavar == "FILE" else click.STRING
    return click.option(flag(name), name, type=kind, metavar=declared.metavar, multiple=declared.many, help=help)
