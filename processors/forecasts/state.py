"""What is remembered about one player."""

import msgspec


class ForecastState(msgspec.Struct, gc=False, omit_defaults=True):
    pass
