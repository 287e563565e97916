"""A worker's start. All that can be refused is refused before it joins the group."""

import asyncio
import gc
import logging
import os
from functools import partial

from msgspec import structs

from schemas.errors import SettingsError
from schemas.rule_edits import decode_rule
from schemas.settings import Settings
from schemas.shard import NO_GROUPS
from sinks.expiring import keep_expiring
from sinks.location import is_server
from sinks.retention import apply_retention
from sinks.rule_versions import newest_versions
from sinks.store import Store, open_store
from sinks.webhooks.target import Target, find_targets
from streams.kafka.diagnosis import broker_findings
from streams.kafka.topics import SPLIT, Topics, open_topics
from streams.worker.health import Announce, announce
from streams.worker.logs import log_to_stderr
from streams.worker.supervisor import OWN_ADDRESS, Guard, supervise

log = logging.getLogger(__name__)


def run_worker(
    settings: Settings, processes: int, guard: Guard, *, replace: bool, accept_loss: bool
) -> None:
    """The checks, the migrations and `replace` happen once, however many processes follow."""
    if not is_server(settings.store):
        raise SettingsError(
            "a worker needs a ClickHouse server, since only one process can open an embedded "
            "store: give --store clickhouse://HOST:9000/DATABASE"
        )
    if settings.kafka.stall_seconds < 4 * settings.kafka.tick_seconds:
        raise SettingsError(
            "kafka.stall_seconds must be at least 4 times kafka.tick_seconds, "
            "since ticks are the only progress of a quiet partition"
        )
    targets = find_targets(settings, os.environ, lambda: _edited_rules(settings))
    log_to_stderr()
    topics = asyncio.run(open_topics(settings))
    _check_rules(settings, topics)
    store = open_store(settings.store)
    _claim(store, topics, replace)
    apply_retention(store, settings.retention)
    keep_expiring(store, settings.retention)
    _announce_split(topics)
    _announce_edits(store, settings)
    for finding in broker_findings(settings):
        if finding.level != "ok":
            log.warning("%s. %s", finding.detail, finding.remedy)
    if processes == 1:
        _work(settings, topics, store, targets, accept_loss, announce)
        return
    if (idle := processes - topics.partitions - 1) > 0:
        log.warning(
            "%d of the %d processes will be idle: there are only %d partitions and a people stage",
            *(idle, processes, topics.partitions),
        )
    work = partial(_work_in_new_process, settings, targets, accept_loss)
    supervise(work, processes, settings.web, guard)


def _work_in_new_process(
    settings: Settings, targets: list[Target], accept_loss: bool, listening: Announce
) -> None:
    from streams.plugins.load import load_plugins

    load_plugins(settings)
    settings = structs.replace(settings, web=OWN_ADDRESS)
    topics = asyncio.run(open_topics(settings))
    _work(settings, topics, open_store(settings.store), targets, accept_loss, listening)


def _work(
    settings: Settings,
    topics: Topics,
    store: Store,
    targets: list[Target],
    accept_loss: bool,
    listening: Announce,
) -> None:
    # The models take seconds to import, which a refusal need not wait for.
    from online_models.warm_up import warm_up
    from processors.play import stage
    from streams.delivery.agent import enrol_all
    from streams.worker.worker import Worker

    if stage.__file__.endswith(".py"):
        log.warning("The engine is not compiled, so it is slower: install it with a C compiler")
    # Later, this would hold up every partition.
    warm_up(settings.analysis())
    # What was imported lasts, and a collection that went through it would be a long pause.
    gc.freeze()
    # Until now, each fault of Kafka's was raised.
    logging.getLogger("aiokafka").setLevel(logging.ERROR)
    asyncio.run(enrol_all(topics, targets))
    asyncio.run(Worker(settings, topics, store, targets, accept_loss).run(listening))


def _claim(store: Store, topics: Topics, replace: bool) -> None:
    """`replace` spares the workers' own rows, so that a restart with it loses nothing."""
    writer = topics.writer + (SPLIT if topics.shards > 1 else "")
    holder = store.notes().get("writer", "")
    # Before it has saved any state, too: workers that disagree would forward in circles.
    if holder != writer and holder.startswith(topics.writer):
        raise topics.rekeyed()
    store.claim(writer, replace=replace and holder != writer)


def _check_rules(settings: Settings, topics: Topics) -> None:
    for name, rule in settings.rules.items():
        if topics.shards > 1 and rule.enabled and rule.trigger == "risky_group":
            raise SettingsError(
                f"rules.{name} would never fire. {NO_GROUPS} Set rules.{name}.enabled = false"
            )


def _edited_rules(settings: Settings) -> list[str]:
    with open_store(settings.store) as store:
        return list(newest_versions(store))


def _announce_edits(store: Store, settings: Settings) -> None:
    for name, version in newest_versions(store).items():
        own = settings.rules.get(name)
        if version.source == "edit" and own not in (None, decode_rule(version.definition)):
            log.warning(
                "rules.%s of the settings is not used, since %s edited that rule live. "
                "`playpulse rules rollback %s --to 0` hands it back to the settings",
                *(name, version.author, name),
            )


def _announce_split(topics: Topics) -> None:
    if topics.shards > 1:
        log.info("Each world is split by player into %d shards", topics.shards)
        log.warning(NO_GROUPS)
    elif topics.key == "player":
        log.warning('kafka.key = "player" splits nothing: %s has one partition', topics.events)
