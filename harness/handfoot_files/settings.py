"""Check the types of settings against the annotations of a dataclass.

Each annotation has a `Meta` whose description completes the sentence "This setting must be …".
"""

from collections.abc import Mapping
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Meta

from handfoot_files import InputError

Text = Annotated[str, Meta(pattern=r"\A[^\x00]*\Z", description='text in quotes, such as "ada"')]
Texts = Annotated[tuple[Text, ...], Meta(description='a list of texts in quotes, such as ["one", "two"]')]
Switch = Annotated[bool, Meta(description="true or false")]


def between(least: int, most: int) -> Meta:
    """Return the annotation for a whole number with these limits."""
    return Meta(ge=least, le=most, description=f"a whole number from {least:,} to {most:,}")


def check_fields(values: Mapping[str, object], settings: type) -> dict[str, Any]:
    """Return the values for the annotated fields of the class `settings`, converted to their types."""
    return {
        key: check_value(key, values[key], kind)
        for key, kind in get_type_hints(settings, include_extras=True).items()
        if key in values and get_origin(kind) is Annotated
    }


def check_value(key: str, value: object, kind: Any) -> Any:
    """Return the value as the annotated type `kind`. A text can stand for a list of one, or for a number."""
    if isinstance(value, str):
        value = [value] if kind == Texts else value.strip()
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError:
        raise InputError(f"{key} must be {get_args(kind)[-1].description}.") from None
