import pytest

from tests.support.install import Install


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    install = Install(tmp_path_factory.mktemp("guards"))
    with install.serve("--demo") as server:
        server.install = install
        server.study_url = server.links["Play in demo"].removesuffix("play/")
        yield server
