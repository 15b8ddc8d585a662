"""Equality of records that hold arrays."""

import numpy as np


class EqualByValue:
    """Compares all fields, arrays included, so that the screen can skip what has not changed."""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            ours.tobytes() == theirs.tobytes() if isinstance(ours, np.ndarray) else ours == theirs
            for ours, theirs in zip(vars(self).values(), vars(other).values(), strict=True)
        )
