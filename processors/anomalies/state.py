"""What is remembered about one player."""

import msgspec


class AnomalyState(msgspec.Struct, gc=False, omit_defaults=True):
    pass
