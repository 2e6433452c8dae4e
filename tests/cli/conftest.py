import pytest

from fleetsim.cli.main import main
from tests.support import at, write_scenario


@pytest.fixture
def fleetsim(tmp_path, monkeypatch, capsys):
    """Run the command in this process, in a folder that holds `small.yaml`."""
    monkeypatch.chdir(tmp_path)
    write_scenario(
        tmp_path / "small.yaml",
        run={"days": 2, "replicates": 2},
        fleet={"hosts": 4},
        faults={"slow": {"effect": "straggle", "slowdown": 2}},
        incidents=at((0, "slow", 0)),
        jobs={"j": {"hosts": 2}},
    )

    def call(*words):
        status = main(words)
        return status, *capsys.readouterr()

    return call
