"""Assertions on how a run with `--format json` ended. Each returns the VM's object."""

EXIT_STATUS = {"ready": 0, "failed": 1, "not-ready": 3, "timeout": 124}


def assert_ready(result, *addresses, source=None):
    """Asserts that the VM is ready with exactly these addresses, in this order."""
    vm = result.json()
    assert (result.returncode, vm["status"]) == (0, "ready"), vm["message"]
    assert vm["addresses"] == list(addresses)
    assert source in (None, vm["source"])
    return vm


def assert_unready(result, status, *reasons):
    """Asserts that the run ended with that status, no address, and one of these reasons."""
    vm = result.json()
    assert (result.returncode, vm["status"]) == (EXIT_STATUS[status], status), vm
    assert vm["reason"] in reasons, vm["message"]
    assert (vm["address"], vm["addresses"], vm["matches"]) == (None, [], [])
    assert vm["vm"] in vm["message"]
    return vm
