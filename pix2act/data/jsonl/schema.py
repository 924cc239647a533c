"""The schema of one line of an actions file. Importing this module imports pydantic, so import it lazily."""

import reprlib
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator, TypeAdapter, ValidationError

from pix2act.controls import Control
from pix2act.episodes import BoxColumn, CharColumn, ElementColumn
from pix2act.errors import Pix2ActError
from pix2act.imaging.capture_scale import MAX_SCALE, MIN_SCALE
from pix2act.imaging.screenshots import MAX_HEADER_HEIGHT


def _validate_utf8(text: str) -> str:
    text.encode()  # raises for a lone surrogate, which JSON can escape and Arrow cannot store
    return text


def _convert_table(column_count: int, rows: Any) -> NDArray[np.int32]:
    if not isinstance(rows, list | None):
        raise ValueError("not a list")
    try:
        return np.array(rows or [], np.int32).reshape(len(rows or []), column_count)
    except (TypeError, OverflowError) as error:
        raise ValueError(error) from error


def _create_table_metadata(column_count: int) -> tuple[PlainValidator, Any]:
    """The `Annotated` metadata of an int32 table, which is empty if it is null or absent."""
    description = f"a list of rows of {column_count} integers"
    field = Field(default=None, validate_default=True, description=description)
    return PlainValidator(partial(_convert_table, column_count)), field


_CONTROLS_ADAPTER = TypeAdapter(list[Control])


def _convert_controls(objects: Any) -> list[Control] | None:
    if objects is None:
        return None
    controls = _CONTROLS_ADAPTER.validate_python(objects)
    for control in controls:
        boxes = (control.box, control.label_box, control.row_box, control.column_box)
        if any(box is not None and len(box) != len(BoxColumn) for box in boxes):
            raise ValueError(f"a box must have {len(BoxColumn)} integers")
    return controls


Utf8String = Annotated[str, AfterValidator(_validate_utf8)]
OptionalString = Annotated[Utf8String | None, Field(description="a string")]
OptionalNumber = Annotated[int | float | None, Field(description="a number")]


class LayoutFields(BaseModel):
    """The tables of a `Layout`."""

    model_config = ConfigDict(extra="forbid")

    chars: Annotated[NDArray[np.int32], *_create_table_metadata(len(CharColumn))]
    elements: Annotated[NDArray[np.int32], *_create_table_metadata(len(ElementColumn))]
    marks: Annotated[NDArray[np.int32], *_create_table_metadata(len(BoxColumn))]


class StepFields(BaseModel):
    """The keys of a line. A field's description completes the error message "KEY must be ...".

    For `action`, `target` and `reward`, null differs from an absent key; `model_fields_set` tells them apart.
    """

    model_config = ConfigDict(strict=True, extra="ignore")  # `KeyValidator` checks unknown keys

    episode: Utf8String | int | None = Field(None, description="a string or an integer")
    image: OptionalString = None
    action: OptionalString = None
    instruction: OptionalString = None
    task: OptionalString = None
    target: OptionalString = None
    source: OptionalString = None
    fingerprint: OptionalString = None
    x: OptionalNumber = None
    y: OptionalNumber = None
    scale: float | None = Field(
        None, ge=MIN_SCALE, le=MAX_SCALE, description=f"a number from {MIN_SCALE} to {MAX_SCALE}"
    )
    seed: int | None = Field(None, lt=1 << 63, description="an integer below 2^63")
    drawn_header: int | None = Field(
        None, ge=0, le=MAX_HEADER_HEIGHT, description=f"an integer from 0 to {MAX_HEADER_HEIGHT}"
    )
    reward: bool | Annotated[float, Field(ge=-1, le=1)] | None = Field(
        None, description="a number from -1 to 1, true or false"
    )
    buckets: Annotated[NDArray[np.int32], *_create_table_metadata(2)]
    layout: LayoutFields | None = Field(None, description="an object")
    controls: Annotated[list[Control] | None, PlainValidator(_convert_controls)] = Field(
        None, description="a list of objects with the fields of `Control`, each box as 4 integers"
    )


STEP_KEYS = frozenset(StepFields.model_fields)


@dataclass(frozen=True)
class Line:
    """A validated line, and its 1-based number in the file."""

    number: int
    fields: StepFields


def validate_step(fields: dict[str, Any]) -> StepFields:
    """Raises `Pix2ActError` with the key and the value of the first invalid field."""
    try:
        return StepFields.model_validate(fields)
    except ValidationError as error:
        raise Pix2ActError(_format_error(error.errors()[0]["loc"], fields)) from error


def _format_error(location: tuple[int | str, ...], fields: dict[str, Any]) -> str:
    key, schema = str(location[0]), StepFields.model_fields
    if key == "layout" and len(location) > 1:
        key, schema, fields = str(location[1]), LayoutFields.model_fields, fields[key]
        if key not in schema:
            return f"'layout' has the unknown key {key!r}; its keys are {', '.join(schema)}"
    return f"{key!r} must be {schema[key].description}, got {reprlib.repr(fields[key])}"
