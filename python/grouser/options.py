"""Keyword options. The library declares them, and they are the flags of the program."""

import os
from collections.abc import Callable, Iterable
from typing import TypeAlias, TypeVar

Name: TypeAlias = str | os.PathLike[str]
"""A built-in name or a file."""

Option: TypeAlias = Name | float | bool | None
"""None is the default."""

Documented = TypeVar("Documented")


def listed(names: Name | Iterable[Name]) -> list[Name]:
    return [names] if isinstance(names, str | os.PathLike) else list(names)


def with_options(
    rows: Iterable[tuple[str, str, str, list[str]]],
) -> Callable[[Documented], Documented]:
    """Lists each option's keyword, default, help and choices in the docstring."""

    def document(subject: Documented) -> Documented:
        lines = [
            f"        {keyword}={default}: {text}" + (f" ({', '.join(choices)})" if choices else "")
            for keyword, default, text, choices in rows
        ]
        subject.__doc__ = "\n".join([subject.__doc__ or "", "    Options:", *lines])
        return subject

    return document
