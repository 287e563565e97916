"""What is remembered about one player."""

import msgspec


class EnjoymentState(msgspec.Struct, gc=False, omit_defaults=True):
    pass
