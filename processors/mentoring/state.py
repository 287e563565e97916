"""What is remembered about one player."""

import msgspec


class MentoringState(msgspec.Struct, gc=False, omit_defaults=True):
    pass
