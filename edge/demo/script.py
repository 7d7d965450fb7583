"""What happens to each specimen of a demo, besides its crack."""

from typing import Literal, NamedTuple

Mishap = Literal["debond", "debond_cracked", "power_cut"]


class Part(NamedTuple):
    """`debond` strikes early in the life; the other mishaps follow the crack alarm. `stop_mm` arms the stop."""

    runout: bool = False
    mishap: Mishap | None = None
    stop_mm: float | None = None
    obeys_stop: bool = True


LAMB = (Part(),)
VIBRATION = (Part(stop_mm=1.5),)
CAMPAIGN = (
    Part(),
    Part(mishap="debond"),
    Part(runout=True),
    Part(mishap="power_cut"),
    Part(mishap="debond_cracked"),
    Part(stop_mm=4.0),
    Part(stop_mm=4.0, obeys_stop=False),
    Part(),
)
