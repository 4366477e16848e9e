"""`grouser-bag`: the functions of `grouser.bags` as commands."""

import argparse
import sys

from grouser import InputError
from grouser.bags import replay, to_log, write_mcap


def main() -> None:
    parser = argparse.ArgumentParser("grouser-bag", description="Read and write ROS bags")
    commands = parser.add_subparsers(required=True)
    for name, function, source, text in (
        ("log", to_log, "bag", "Turn a bag into a log for `grouser reflex train`"),
        ("replay", replay, "bag", "Record what the runtime would have commanded"),
        ("mcap", write_mcap, "record", "Write a drive's record for Foxglove or PlotJuggler"),
    ):
        command = commands.add_parser(name, help=text, description=text)
        command.set_defaults(function=function)
        command.add_argument(source, nargs="+", help="or its parts")
        command.add_argument("--out", required=True, help="the file to write")
        command.add_argument("--overwrite", action="store_true", help="replace that file")
        if source == "bag":
            command.add_argument("--robot", required=True, help="a built-in name, or a TOML file")
            command.add_argument("--ros2", required=True, help="the ROS 2 node's settings file")
        if function is replay:
            command.add_argument("--controller", help="as for `grouser drive`")
            command.add_argument("--reflex", help="as for `grouser drive`")

    options = vars(parser.parse_args())
    try:
        summary = options.pop("function")(**options)
    except InputError as error:
        parser.exit(2, f"error: {error}\n")
    if summary:
        print(summary, file=sys.stderr)


if __name__ == "__main__":
    main()
