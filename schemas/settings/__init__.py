"""Every setting, with its default and meaning."""

from typing import Annotated, Literal

import msgspec

from schemas.fields import doc
from schemas.settings.alerts import AlertSettings, OutageSettings
from schemas.settings.churn import ChurnSettings
from schemas.settings.collector import CollectorSettings
from schemas.settings.delivery import DeliverySettings
from schemas.settings.flow import EnjoymentSettings, FlowSettings
from schemas.settings.forecasts import ForecastSettings, WallSettings
from schemas.settings.game import DaySettings, EventSettings, MoneySettings, SessionSettings
from schemas.settings.groups import GroupSettings, MentoringSettings
from schemas.settings.kafka import KafkaAccess, KafkaSettings
from schemas.settings.patch_watch import PatchWatchSettings
from schemas.settings.replay import ReplaySettings
from schemas.settings.retention import RetentionSettings
from schemas.settings.rules import DEFAULT_RULES, Rule, check_names
from schemas.settings.sabaf import SabafSettings
from schemas.settings.section import Section
from schemas.settings.segments import AnomalySettings, ClusterSettings
from schemas.settings.web import WebSettings


class Analysis(Section, frozen=True):
    """The settings that results depend on. They are engine state, and hold no secrets."""

    events: EventSettings = EventSettings()
    retention: RetentionSettings = RetentionSettings()
    day: DaySettings = DaySettings()
    money: MoneySettings = msgspec.field(default_factory=MoneySettings)
    sessions: SessionSettings = SessionSettings()
    outages: OutageSettings = OutageSettings()
    groups: GroupSettings = msgspec.field(default_factory=GroupSettings)
    mentoring: MentoringSettings = msgspec.field(default_factory=MentoringSettings)
    flow: FlowSettings = msgspec.field(default_factory=FlowSettings)
    enjoyment: EnjoymentSettings = msgspec.field(default_factory=EnjoymentSettings)
    sabaf: SabafSettings = msgspec.field(default_factory=SabafSettings)
    forecasts: ForecastSettings = msgspec.field(default_factory=ForecastSettings)
    walls: WallSettings = msgspec.field(default_factory=WallSettings)
    anomalies: AnomalySettings = msgspec.field(default_factory=AnomalySettings)
    churn: ChurnSettings = msgspec.field(default_factory=ChurnSettings)
    patch_watch: PatchWatchSettings = PatchWatchSettings()
    alerts: AlertSettings = AlertSettings()
    rules: Annotated[dict[str, Rule], doc("Alert rules by name")] = msgspec.field(
        default_factory=DEFAULT_RULES.copy
    )

    def __post_init__(self) -> None:
        check_names(self.rules)


class Settings(Analysis, frozen=True):
    """The analysis settings, and where this process finds its servers."""

    version: Annotated[Literal[1], doc("The format of the settings file")] = 1
    store: Annotated[
        str, doc("A folder for embedded ClickHouse, or `clickhouse://user:password@host:port/db`")
    ] = "playpulse-store"
    store_password: Annotated[str, doc("The password, as typed, for a store URL without one")] = ""
    broker: Annotated[str, doc("Kafka's `host:port`; separate several by commas")] = (
        "127.0.0.1:9092"
    )
    replay: ReplaySettings = ReplaySettings()
    clusters: ClusterSettings = ClusterSettings()
    kafka: KafkaSettings = KafkaSettings()
    source: KafkaAccess = KafkaAccess()
    delivery: DeliverySettings = msgspec.field(default_factory=DeliverySettings)
    collector: CollectorSettings = msgspec.field(default_factory=CollectorSettings)
    web: WebSettings = WebSettings()

    def __repr__(self) -> str:
        """Leaves out the store, whose URL may hold a password."""
        return "Settings(...)"

    def analysis(self) -> Analysis:
        return Analysis(**{name: getattr(self, name) for name in Analysis.__struct_fields__})
