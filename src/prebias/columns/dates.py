"""Dates and times, as microseconds on the clock of the place where they were written."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prebias.columns.numbers import Parsed
from prebias.reading.arrow import matches, to_floats

DAY = 86_400e6
_DAYS = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d-%b-%Y", "%d %b %Y", "%b %d, %Y")
_TIMES = ("%H:%M", "%H:%M:%S")
_FORMS = [*_DAYS, *_TIMES, *(f"{day} {time}" for day in _DAYS for time in _TIMES)]


def microseconds(values: pa.Array) -> np.ndarray:
    """From any of Arrow's dates, times and durations."""
    if pa.types.is_time(values.type):
        values = values.cast(pa.time64("us"), safe=False)
    elif pa.types.is_duration(values.type):
        values = values.cast(pa.duration("us"), safe=False)
    else:
        values = pc.local_timestamp(values) if getattr(values.type, "tz", None) else values
        values = values.cast(pa.timestamp("us"), safe=False)
    return to_floats(values.view(pa.int64()))


def parse_dates(text: pa.Array) -> Parsed | None:
    """None unless all of the text is dates in one form."""
    if not matches(text, r"^.{0,12}(\d{4}|^\d\d:\d\d).{0,28}$").all():
        return None
    text = pc.replace_substring_regex(text, r"^(\d{4})/(\d\d)/", r"\1-\2-")
    text = pc.replace_substring_regex(text, r"(:\d\d(\.\d{1,6})?)\d* ?(Z|[+-]\d\d:?\d\d)?$", r"\1")
    readings = []
    for form in (None, *_FORMS):
        with suppress(pa.ArrowInvalid):
            for part in (text[:20], text):  # Failing is slow on a long column.
                stamps = pc.strptime(part, form, "us") if form else part.cast(pa.timestamp("us"))
            if not form:
                return Parsed(microseconds(stamps), [])
            readings.append(microseconds(stamps) % DAY if form in _TIMES else microseconds(stamps))
    if not readings:
        return None
    differ = readings[0] != readings[-1]
    return Parsed(readings[0], [], text[int(differ.argmax())].as_py() if differ.any() else "")
