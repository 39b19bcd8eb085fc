"""`guestip terraform use` in a project for libvirt before 0.9, which guestip replaces."""

import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

LOCK = ".terraform.lock.hcl"
LIBVIRT = "dmacvicar/libvirt"

# Only guestip's provider has wait_for_ipv4.
DOMAIN = """
resource "libvirt_domain" "web" {
  name = "web"
  network_interface {
    network_name  = "default"
    wait_for_ipv4 = [["private"]]
  }
}
"""
ROOT_MODULE = """
provider "libvirt" { uri = "test:///default" }
module "vm" { source = "./vm" }
"""


def write_libvirt_project(folder, pin="0.7.6"):
    folder.require(LIBVIRT, ">= 0.6")
    folder.write("main.tf", ROOT_MODULE)
    folder.require(LIBVIRT, pin, folder="vm")
    folder.write("vm/main.tf", DOMAIN)


def test_use_and_undo(each_folder):
    folder = each_folder
    write_libvirt_project(folder)
    folder.publish(LIBVIRT, "0.7.6")
    folder.run("init")
    before = folder.snapshot()

    assert "now runs guestip in place of dmacvicar/libvirt 0.7.6" in folder.use().stdout
    assert "1 to add" in folder.run("plan")
    after = folder.snapshot()
    assert "already" in folder.use().stdout and folder.snapshot() == after

    for flags in [], ["-upgrade"]:
        folder.run("init", *flags)
        assert folder.snapshot()[LOCK] == after[LOCK]
    folder.run("validate")

    folder.use("--undo")
    assert folder.snapshot() == before
    assert folder.started() == "upstream"
    assert "Nothing to undo" in folder.use("--undo").stdout


def test_a_project_that_was_never_initialised(each_folder):
    folder = each_folder
    write_libvirt_project(folder, pin="~> 0.7.0")
    folder.add_to_mirror(Path(folder.environment["HOME"], ".terraform.d/plugins"), LIBVIRT, "0.7.6")
    before = folder.snapshot()
    folder.use()
    folder.use("--undo")
    assert folder.snapshot() == before

    assert "`providers lock`" in folder.use().stdout
    assert folder.is_in_place() and "already" in folder.use().stdout
    folder.run("init")
    folder.run("validate")
    assert folder.is_in_place()
    folder.use("--undo")
    folder.run("init")
    assert folder.started() == "upstream"


@pytest.mark.parametrize("lost", [".terraform", LOCK, ".terraform/providers"])
def test_no_init_writes_the_launcher_into_a_cache(each_folder, tmp_path, lost):
    folder, cache = each_folder, tmp_path / "cache"
    write_libvirt_project(folder)
    folder.add_to_mirror(cache, LIBVIRT, "0.7.6")
    folder.environment["TF_PLUGIN_CACHE_DIR"] = str(cache)
    cached = folder.snapshot(cache)

    folder.use()
    folder.run("init")
    shutil.move(folder.path / lost, tmp_path / "lost")
    folder.run("init", status=1)
    assert folder.snapshot(cache) == cached

    folder.use()
    folder.run("init")
    folder.run("validate")


def test_a_fresh_clone_offline_and_one_without_guestip(each_folder, tmp_path):
    folder = each_folder
    write_libvirt_project(folder)
    folder.install((LIBVIRT, "0.7.6"))
    original = (folder.path / LOCK).read_bytes()
    shutil.rmtree(folder.path / ".terraform")
    assert "`providers lock`" not in folder.use().stdout
    committed = (folder.path / LOCK).read_bytes()

    shutil.rmtree(folder.path / ".terraform")
    folder.path = folder.path.rename(tmp_path / "clone")
    folder.use()
    folder.run("init", "-lockfile=readonly")
    folder.run("validate")
    assert (folder.path / LOCK).read_bytes() == committed

    shutil.rmtree(folder.path / ".terraform")
    folder.add_to_mirror(Path(folder.environment["HOME"], ".terraform.d/plugins"), LIBVIRT, "0.7.6")
    folder.run("init", "-lockfile=readonly")
    assert folder.started() == "upstream"

    folder.use("--undo")
    assert (folder.path / LOCK).read_bytes() == original
    assert not (folder.path / "terraform.d").exists()


def test_a_provider_that_the_project_keeps_itself(folder):
    write_libvirt_project(folder, pin=">= 0.7")
    folder.add_to_mirror(folder.path / "terraform.d/plugins", LIBVIRT, "0.8.1")
    folder.run("init")
    before = folder.snapshot()
    folder.use()
    folder.run("init", "-upgrade")
    folder.run("validate")
    folder.use("--undo")
    assert folder.snapshot() == before


def test_a_pin_that_changes_later_and_another_data_folder(folder):
    folder.environment["TF_DATA_DIR"] = "data"
    write_libvirt_project(folder)
    folder.lock(LIBVIRT, "0.7.6")
    folder.run("get")
    before = folder.snapshot()
    folder.use()

    folder.require(LIBVIRT, "0.8.1", folder="vm")
    assert "0.8.1" in folder.use().stdout
    folder.run("validate")
    folder.require(LIBVIRT, "0.9.1", folder="vm")
    assert "`init -upgrade`" in folder.refusal()
    folder.require(LIBVIRT, "0.7.6", folder="vm")
    folder.use("--undo")
    assert folder.snapshot() == before


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_files_with_a_byte_order_mark(folder, newline):
    write_libvirt_project(folder)
    folder.install((LIBVIRT, "0.7.6"))
    for path in [*folder.path.rglob("*.tf"), folder.path / LOCK]:
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", newline))
    before = folder.snapshot()
    folder.use()
    folder.run("validate")
    folder.use("--undo")
    assert folder.snapshot() == before


def test_the_advice_for_a_provider_installation_block_works(each_folder, tmp_path):
    folder = each_folder
    settings = Path(folder.environment["HOME"], ".terraformrc")
    folder.add_to_mirror(tmp_path / "site", LIBVIRT, "0.7.6")
    site = f'filesystem_mirror {{ path = "{tmp_path}/site" }}'
    settings.write_text(f"provider_installation {{\n  {site}\n}}\n")
    write_libvirt_project(folder)
    advice = 'filesystem_mirror { path = "terraform.d/plugins" }'
    assert advice in folder.use().stderr

    settings.write_text(f"provider_installation {{\n  {advice}\n  {site}\n}}\n")
    assert folder.use().stderr == ""
    folder.run("init")
    folder.run("validate")


@pytest.fixture
def state_server():
    """An http backend that serves its `state`, and notes each request's method."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.methods.append(self.command)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(server.state).encode())

        do_POST = do_DELETE = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.methods = []
        server.state = {"version": 4, "terraform_version": "1.0.0", "serial": 1, "lineage": "a"}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_remote_state_comes_to_no_harm(each_folder, state_server):
    folder = each_folder
    write_libvirt_project(folder)
    address = f"http://127.0.0.1:{state_server.server_port}"
    folder.write("backend.tf", f'terraform {{\n  backend "http" {{ address = "{address}" }}\n}}')
    folder.install((LIBVIRT, "0.7.6"))
    before = folder.snapshot()
    state_server.methods.clear()

    assert "backend.tf:2: warning: the state is in the http backend" in folder.use().stderr
    assert state_server.methods == []
    assert "1 to add" in folder.run("plan")

    (registry,) = (folder.path / ".terraform/providers").iterdir()
    unserved = {"mode": "managed", "type": "libvirt_odd", "name": "old"}
    unserved["provider"] = f'provider["{registry.name}/{LIBVIRT}"]'
    unserved["instances"] = [{"schema_version": 0, "attributes": {"id": "1"}}]
    state_server.state["resources"] = [unserved]
    assert "libvirt_odd" in folder.run("apply", "-auto-approve", status=1)
    assert set(state_server.methods) == {"GET"}

    folder.use("--undo")
    assert folder.snapshot() == before


def test_a_failure_midway_takes_everything_back(folder):
    write_libvirt_project(folder)
    folder.write("terraform.d/plugins/registry.terraform.io", "a file where a folder must go")
    assert "registry.terraform.io" in folder.refusal()
