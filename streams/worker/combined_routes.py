"""The health and the metrics of several processes, as one worker's."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException

from prometheus_client import Metric
from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.registry import Collector

from schemas import metrics
from streams.worker.health import Verdict

ANSWER_SECONDS = 4
"""Shorter than the time-outs of Compose's health check and of a scrape."""


class CombinedRoutes(Collector):
    """Each request is passed on to every process, so no answer is stale."""

    def __init__(self, count: int) -> None:
        self.addresses: dict[int, tuple[str, int] | None] = dict.fromkeys(range(1, count + 1))
        """Where each process listens, by its number, once it does."""

    def check(self, path: str) -> Verdict:
        answers = self._ask_all(path)
        lines = (f"process {number}: {text}" for number, (_, text) in answers.items())
        return all(well for well, _ in answers.values()), "\n".join(lines)

    def collect(self) -> Iterable[Metric]:
        families: dict[str, Metric] = {}
        for number, (answered, text) in self._ask_all("/metrics").items():
            metrics.PROCESS_UP.labels(number).set(answered)
            for own in text_string_to_metric_families(text) if answered else ():
                family = families.setdefault(
                    own.name, Metric(own.name, own.documentation, own.type)
                )
                for name, labels, value, *_ in own.samples:
                    family.add_sample(name, labels | {"process": str(number)}, value)
        families |= {family.name: family for family in metrics.PROCESS_UP.collect()}
        return families.values()

    def _ask_all(self, path: str) -> dict[int, Verdict]:
        with ThreadPoolExecutor(len(self.addresses)) as pool:
            answers = pool.map(lambda address: _ask(address, path), self.addresses.values())
            return dict(zip(self.addresses, answers, strict=True))


def _ask(address: tuple[str, int] | None, path: str) -> Verdict:
    if address is None:
        return False, "starting"
    try:
        with closing(HTTPConnection(*address, timeout=ANSWER_SECONDS)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status == 200, response.read().decode().rstrip()
    except (OSError, HTTPException) as error:
        return False, f"no answer ({error})"
