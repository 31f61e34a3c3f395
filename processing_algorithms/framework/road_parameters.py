"""The parameters that tools on roads and crashes share."""

from . import parameters as p


def level() -> p.Parameter:
    return p.field(
        "LEVEL",
        "Level",
        "Tells bridges and tunnels from the ground, which is 0 or empty. Lines of different "
        "levels join only at their ends.",
        optional=True,
    )


def reach(consequence: str) -> p.Parameter:
    help = f"A crash farther than this from every road {consequence}."
    return p.metres("MAX_DISTANCE", "Greatest distance from a road", help, default=25)


def crash_filter() -> p.Parameter:
    return p.expression(
        "FILTER",
        "Count only crashes where",
        "Such as those of some years. Other crashes are left out of every count.",
        of="CRASHES",
    )


def crash_weight(effect: str) -> p.Parameter:
    help = f"A number for each crash, such as its cost or a severity score. {effect}"
    return p.expression("WEIGHT", "Weight of a crash", help, of="CRASHES")
