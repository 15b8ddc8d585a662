"""The reasons why the recogniser may give no answer."""

from enum import StrEnum


class Objection(StrEnum):
    """Why no digit or number is claimed. The value is what the user is told."""

    # To a picture, or to the writing as a whole.
    NO_WRITING = "no writing stands out from the paper"
    CUT_OFF = "the writing runs off the edge of the picture"
    CLUTTERED = "there is other writing around the digits"
    CROWDED = "there is too much writing"
    SEVERAL_ROWS = "there is more than one row of writing"
    STRAY_MARK = "there is a mark beside the digits, such as a sign or a decimal point"
    # To the outline of a drawing.
    BLANK = "there is no ink"
    DOT = "that is only a dot"
    SCRIBBLE = "that looks like a scribble"
    TOO_WIDE = "that is too wide for a digit"
    BLOT = "that is a blot, and not a stroke"
    # To its match with the references.
    UNLIKE_ANY_DIGIT = "that is not like any digit"
    LIKE_A_LETTER = "that looks like a letter"
    UNCLEAR = "a digit is unclear, or touches another mark"
