"""segmorph data"""

import click


@click.group()
def data() -> None:
    """List and download public data sets."""


@data.command("list")
@click.option("--lang", default="", metavar="CODE", help="Only this language's.")
def list_sources(lang: str) -> None:
    """Show each source, its licence, and whether it is on this machine."""
    from segmorph.core.language import normalize_language_code
    from segmorph.reports.sources import print_sources

    print_sources(normalize_language_code(lang))


@data.command()
@click.argument("name", metavar="NAME")
def fetch(name: str) -> None:
    """Download a source, unless it is here, and print the paths of its files.

    NAME: A source (morphynet-fra), or a whole collection.
    """
    from segmorph.core.language import STARTER
    from segmorph.core.progress import log
    from segmorph.corpus import locate_file
    from segmorph.corpus.public.catalogue import find_sources

    if name == STARTER:
        log.info("The starter lexicon comes with segmorph; there is nothing to fetch.")
        return
    for source in find_sources(name):
        log.info("%s: %s. Credit: %s", source.name, source.licence, source.credit)
        for file in source.files:
            print(locate_file(file.path), flush=True)
