import pytest

from tests.logs.reading import read_logs


@pytest.fixture
def read(tmp_path):
    """Reads a log with this content, through a mapping with this text."""

    def read(content, mapping=None, name="log"):
        log = tmp_path / name
        log.write_bytes(content.encode() if isinstance(content, str) else content)
        if mapping is None:
            return read_logs(log)
        (tmp_path / "mapping.toml").write_text(mapping)
        return read_logs(log, mapping=tmp_path / "mapping.toml")

    return read
