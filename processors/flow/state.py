"""What is remembered about one player."""

import msgspec


class FlowState(msgspec.Struct, gc=False, omit_defaults=True):
    pass
