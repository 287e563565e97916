"""What is remembered about one player."""

import msgspec


class SabafState(msgspec.Struct, gc=False, omit_defaults=True):
    pass
