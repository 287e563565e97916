"""What is remembered about one player."""

import msgspec


class ChurnState(msgspec.Struct, gc=False, omit_defaults=True):
    pass
