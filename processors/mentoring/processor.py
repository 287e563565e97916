"""Counts each player's tasks, sessions and partners as a mentor and as an apprentice."""

from processors.happening import Happening
from processors.mentoring.state import NAMES_KEPT, MentoringState, Service, distinct
from processors.player import Player
from processors.sessions.processor import Follower, Sessions
from processors.world import World
from schemas.erasure import ERASED
from schemas.tables.mentoring import MentoringLevelRow, MentoringRow, Role


class Mentoring(Follower):
    def __init__(self, world: World, sessions: Sessions) -> None:
        self._world = world
        world.erasing.append(self._erase)
        if world.settings.mentoring.enabled:
            sessions.followers.append(self)
            world.provisional.append(self._emit_all)

    def on_activity(self, player: Player, event: Happening, stretch: int) -> None:
        role = event.role
        if role is None or not event.is_task:
            return
        state = player.mentoring = player.mentoring or MentoringState()
        partner_class = event.row.partner_class
        if partner_class is None and event.row.partner is not None and not self._world.shard.split:
            partner = self._world.players.get(event.row.partner)
            partner_class = None if partner is None else partner.class_

        if (service := state.lifetime.get(role)) is None:
            service = state.lifetime[role] = Service(event.ts, event.ts)
        _count(service, player, event, partner_class)
        if player.play.stay is not None:
            service = state.by_level.get(role)
            if service is None or service.level != player.play.stay.level:
                if service is not None:
                    self._emit_if_changed(player, role, service)
                service = state.by_level[role] = Service(event.ts, event.ts, player.play.stay.level)
            _count(service, player, event, partner_class)

    def _erase(self, name: str) -> None:
        """A stand-in keeps each partner's count of partners right."""
        world = self._world
        for key, player in world.players.mentioning(name, lambda who: bool(_shared(who, name))):
            for service in _shared(player, name):
                del service.partners[name]
                service.partners[f"{ERASED} {world.clock.step}"] = None
            world.players.touch(key)

    def _emit_all(self, player: Player) -> None:
        if (state := player.mentoring) is not None:
            for role, service in (*state.lifetime.items(), *state.by_level.items()):
                self._emit_if_changed(player, role, service)

    def _emit_if_changed(self, player: Player, role: Role, service: Service) -> None:
        world = self._world
        if service.version <= world.flushed_step:
            return
        shared = (
            world.server,
            player.id,
            role,
            service.class_,
            service.first,
            service.last,
            service.tasks,
            service.sessions,
            distinct(service.partners),
            distinct(service.partner_classes),
            service.character_diversity,
            service.class_diversity,
        )
        if service.level is None:
            world.emit(MentoringRow(*shared, service.version))
        else:
            world.emit(MentoringLevelRow(*shared, service.level, service.version))


def _shared(player: Player, partner: str) -> list[Service]:
    if (state := player.mentoring) is None:
        return []
    services = [*state.lifetime.values(), *state.by_level.values()]
    return [service for service in services if partner in service.partners]


def _count(service: Service, player: Player, event: Happening, partner_class: str | None) -> None:
    service.version, service.class_ = event.version, player.class_
    service.tasks += 1
    if event.ts > service.last:
        service.last = event.ts
    elif event.ts < service.first:
        service.first = event.ts
    if service.session != player.sessions:
        service.session = player.sessions
        service.sessions += 1
    if event.row.partner is not None and len(service.partners) <= NAMES_KEPT:
        service.partners[event.row.partner] = None
    if partner_class is not None and len(service.partner_classes) <= NAMES_KEPT:
        service.partner_classes[partner_class] = None
