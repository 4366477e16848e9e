import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from grouser import InputError, _native
from grouser.options import Name


@contextlib.contextmanager
def draft_of(out: Name, overwrite: bool, inputs: list[Name]) -> Iterator[Path]:
    """A path in an empty folder. The file there becomes `out` in one move, if nothing fails."""
    out = Path(out)
    # A ROS 2 bag is a directory, and each file in it is an input.
    bag_files = [file for name in inputs for file in Path(name).glob("*")]
    _native.check_free(out, overwrite, [*inputs, *bag_files])
    try:
        with tempfile.TemporaryDirectory(".partial", out.name, out.parent) as folder:
            yield Path(folder, "draft")
            Path(folder, "draft").replace(out)
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from error
