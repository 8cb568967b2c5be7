"""Labels go to the guard's log, which must not hold the value of a variable."""

from __future__ import annotations

import re
from typing import Mapping

# Shorter values, such as "1" or "true", are in many parameter ids by chance.
_VALUE_LENGTH_MIN = 8
_ASSIGNMENT = re.compile(r"(?<=\w=).+(?=\])")


class Labels:
    def __init__(self, environment: Mapping[str, str]) -> None:
        # As pytest spells a string in an id. The longest goes first, as it may hold another.
        values = {value.encode("unicode_escape").decode() for value in environment.values()
                  if len(value) >= _VALUE_LENGTH_MIN}
        self._values = sorted(values, key=len, reverse=True)

    def of(self, node_id: str) -> str:
        """The node id, with such values left out of its parameters."""
        path, colons, name = node_id.partition("::")
        function, bracket, parameters = name.partition("[")
        for value in self._values:
            parameters = parameters.replace(value, "…")
        return path + colons + function + bracket + _ASSIGNMENT.sub("…", parameters)
