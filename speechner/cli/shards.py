"""The `--shard` option of `decode` and `index`."""

import re

import click


def _parse_shard(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, int]:
    match = re.fullmatch(r"\s*([0-9]{1,6})\s*/\s*([0-9]{1,6})\s*", text or "1/1")
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter("write it as I/N, with I from 1 to N")
    return int(match[1]), int(match[2])


shard_option = click.option(
    "--shard",
    metavar="I/N",
    callback=_parse_shard,
    help="Split the inputs into N shares, and take only share I.",
)
