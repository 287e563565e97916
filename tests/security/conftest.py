import pytest

from tests.security.certificates import certify
from tests.security.guarded import KEY_PASSWORD


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    certify(folder, "ca")
    certify(folder, "other-ca")
    certify(folder, "server", by="ca", host="IP:127.0.0.1")
    certify(folder, "misnamed", by="ca", host="DNS:elsewhere.invalid")
    certify(folder, "game", by="ca", password=KEY_PASSWORD)
    certify(folder, "stranger", by="other-ca")
    return folder
