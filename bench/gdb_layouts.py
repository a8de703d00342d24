"""Runs inside gdb: writes the layouts of the types that the file ALVIS_NAMES lists to the file ALVIS_LAYOUTS."""
import json
import os
from typing import Any

import gdb  # type: ignore


def layout(found: Any) -> list[object] | None:
    if found.code == gdb.TYPE_CODE_ENUM and found.fields():  # gdb may settle for `enum class E : int;`
        return [found.sizeof, [[field.name.split("::")[-1], field.enumval % 2 ** (8 * found.sizeof)] for field in found.fields()]]
    if found.code not in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION) or (found.sizeof == 0 and not found.fields()):
        return None
    # A static member has no position, and a virtual base no fixed one.
    members = [field for field in found.fields() if not field.is_base_class and hasattr(field, "bitpos")]
    return [found.sizeof, [[field.name or "", field.bitpos, field.bitsize, field.type.sizeof] for field in members]]


def look_up(name: str) -> list[object] | None:
    try:
        return layout(gdb.lookup_type(name).strip_typedefs())
    except gdb.error:
        return None


with open(os.environ["ALVIS_NAMES"]) as names, open(os.environ["ALVIS_LAYOUTS"], "w") as layouts:
    json.dump({name: look_up(name) for name in json.load(names)}, layouts)
