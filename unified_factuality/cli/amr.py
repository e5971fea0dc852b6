"""`uf-bench sentences`."""

from pathlib import Path
from typing import Annotated

from unified_factuality.cli.options import Data, Json
from unified_factuality.cli.output import print_bytes, print_json
from unified_factuality.cli.parameters import Argument, Option
from unified_factuality.errors import UserError
from unified_factuality.progress import say


def sentences(
    configs: Annotated[list[str], Argument(metavar="CONFIG")],
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Default: stdout.")] = None,
    force: Annotated[bool, Option("--force", help="Replace FILE.")] = False,
    data: Data = None,
    json: Json = False,
) -> None:
    """Write the sentences for an AMR parser, one a line, for the model `amr`."""
    from unified_factuality.atomic import write_bytes
    from unified_factuality.models.svr.amr_graphs import sentences_to_parse

    if output and output.exists() and not force:
        raise UserError("the file exists", output, hint="--force replaces it.")
    found = sentences_to_parse(configs, data)
    content = "".join(f"{sentence}\n" for sentence in found).encode()
    if output:
        write_bytes(output, content)
        say(f"Wrote {len(found):,} sentences to {output}")
    if json:
        print_json(found)
    elif not output:
        print_bytes(content)
