"""The options that every benchmark takes."""

import argparse
from pathlib import Path


def new_parser(command: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        command, description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--out", type=Path, required=True, help="the folder for the results")
    return parser
