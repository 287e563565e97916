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
from schemas.settings.people import PeopleSettings
from schemas.settings.predictions import MAX_PREDICTIONS, PluginSettings, Prediction
from schemas.settings.registry import RegistrySettings
from schemas.settings.replay import ReplaySettings
from schemas.settings.retention import RetentionSettings
from schemas.settings.rules import DEFAULT_RULES, Rule, check_names
from schemas.settings.sabaf import SabafSettings
from schemas.settings.section import Section, check_table
from schemas.settings.segments import AnomalySettings, ClusterSettings
from schemas.settings.web import WebSettings
from schemas.settings.worker import WorkerSettings


class Analysis(Section, frozen=True):
    """The settings that results depend on. They are engine state, and hold no secrets."""

    events: EventSettings = EventSettings()
    people: PeopleSettings = PeopleSettings()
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
    patch_watch: PatchWatchSettings = msgspec.field(default_factory=PatchWatchSettings)
    alerts: AlertSettings = AlertSettings()
    rules: Annotated[dict[str, Rule], doc("Alert rules by name")] = msgspec.field(
        default_factory=DEFAULT_RULES.copy
    )
    predictions: Annotated[dict[str, Prediction], doc("Your own predictions by name")] = {}
    plugins: PluginSettings = PluginSettings()

    def __post_init__(self) -> None:
        check_names(self.rules)
        check_table("predictions", self.predictions, MAX_PREDICTIONS)
        if "churn" in self.predictions:
            raise ValueError(
                "predictions.churn is built in: give a model as churn.challengers.NAME"
            )

    def plugin_paths(self) -> list[str]:
        models = [each.model for each in self.predictions.values() if each.enabled and each.model]
        models += self.churn.challengers.values() if self.churn.enabled else ()
        return [*models, *self.plugins.features]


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
    worker: WorkerSettings = WorkerSettings()
    clusters: ClusterSettings = ClusterSettings()
    kafka: KafkaSettings = KafkaSettings()
    source: KafkaAccess = KafkaAccess()
    registry: RegistrySettings = RegistrySettings()
    delivery: DeliverySettings = msgspec.field(default_factory=DeliverySettings)
    collector: CollectorSettings = msgspec.field(default_factory=CollectorSettings)
    web: WebSettings = msgspec.field(default_factory=WebSettings)

    def __repr__(self) -> str:
        """Leaves out the store, whose URL may hold a password."""
        return "Settings(...)"

    def analysis(self) -> Analysis:
        return Analysis(**{name: getattr(self, name) for name in Analysis.__struct_fields__})
