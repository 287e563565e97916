"""What is remembered about one player."""

import msgspec


class GroupingState(msgspec.Struct, gc=False, omit_defaults=True):
    pass
