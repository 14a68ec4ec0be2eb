"""Maps of paths. They return an array for an array and a list for a list, so they nest."""

from ._arrays import Paths, PerPoint, time_columns
from ._signatures import _native


def add_time(x: Paths, times: Paths | None = None) -> PerPoint:
    """Puts time in front as channel 0: evenly from 0 to 1, or `times` less the first of them.

    `times` has the shape (points,) or (..., points), or is a list like `x`.
    """
    if times is None:
        return _native.add_time(x)
    return _native.add_given_times(*time_columns(x, times), False)


def add_basepoint(x: Paths) -> PerPoint:
    """Puts the origin in front as a point, which makes the signature see where a path starts."""
    return _native.add_basepoint(x)


def lead_lag(x: Paths) -> PerPoint:
    """The leading channels and then the lagging ones, on 2 * points - 1 points."""
    return _native.lead_lag(x)


def invisibility_reset(x: Paths) -> PerPoint:
    """Puts a channel of ones in front, and appends two points that lead to the origin."""
    return _native.invisibility_reset(x)


def interpolate_observations(x: Paths, times: Paths) -> PerPoint:
    """A path through observations with gaps, which are NaN: `add_time`, then each channel.

    A channel is carried forward, and is 0 until it is first seen. No point depends on a later one.
    """
    return _native.add_given_times(*time_columns(x, times), True)
