"""Files on a storage, by the API and by SSH, and the list of VMs."""

import functools
import hashlib
import http.server
import os
import subprocess
import threading
from pathlib import Path

import pytest

from lab.tools import until
from support.proxmox_site import BPG, IMAGE, IMAGE_URL, block, bpg, properties
from support.terraform import flowed

FILE = "proxmox_virtual_environment_file"
PROVIDER = 'provider "proxmox" {}\n'


def file(name, source, **arguments):
    arguments = {"node_name": "pve1", "datastore_id": "local"} | arguments
    return block(f'resource "{FILE}" "{name}"', **arguments).replace("}\n", source + "}\n")


def snippet(name, data="#cloud-config\n", file_name=None, **arguments):
    source = block("source_raw", data=data, file_name=file_name or f"{name}.yaml")
    return file(name, source, content_type="snippets", **arguments)


def download(name, **arguments):
    usual = {"node_name": "pve1", "datastore_id": "local", "content_type": "iso", "url": IMAGE_URL}
    return block(f'resource "proxmox_download_file" "{name}"', **usual | arguments)


@pytest.fixture
def web(tmp_path):
    """The URL at which tmp_path is served."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_snippets_arrive_byte_for_byte_under_any_name(tofu, pve, site, tmp_path):
    server = site.serve_ssh()
    site.use_ssh(server, username="terraform", private_key=server.private_key)
    odd, data = "it's $(a) `b`; c.yaml", "é\r\n$HOME `x` '\"\\\n"
    large = tmp_path / "large.yaml"
    large.write_bytes(os.urandom(3 << 20))
    tofu.write(
        PROVIDER
        + snippet("odd", data, odd)
        + snippet("hook", file_mode="0750")
        + file("large", block("source_file", path=str(large)))
    ).apply()

    assert pve.file(f"local:snippets/{odd}").read_bytes() == data.encode()
    assert pve.file("local:snippets/hook.yaml").stat().st_mode & 0o777 == 0o750
    assert pve.file("local:snippets/large.yaml").read_bytes() == large.read_bytes()
    assert server.host_key in (Path(tofu.environment["HOME"]) / ".ssh/known_hosts").read_text()

    pve.file("local:snippets/hook.yaml").unlink()
    assert tofu.plan() == {f"{FILE}.hook": ["create"]}
    tofu.destroy()
    assert not list(pve.file("local:snippets/x").parent.iterdir())


def test_an_interrupted_upload_leaves_no_part_and_spares_the_old_file(tofu, pve, site, tmp_path):
    site.serve_ssh()
    tofu.write(PROVIDER + snippet("old", "whole")).apply()
    old = pve.file("local:snippets/old.yaml")
    endless = tmp_path / "endless"
    with endless.open("wb") as sparse:
        sparse.truncate(4 << 30)
    source = block("source_file", path=str(endless), file_name=old.name)
    tofu.write(file("new", source, content_type="snippets"), "new.tf")

    apply = tofu.start_apply()
    until(
        lambda: any(path.stat().st_size > 100 for path in old.parent.iterdir()),
        "the upload to begin",
    )
    tofu.interrupt(apply)

    assert apply.finish().returncode == 1
    until(lambda: list(old.parent.iterdir()) == [old], "the partial file to go")
    assert old.stat().st_size == len("whole")
    assert old.stat().st_mode & 0o044
    assert list(tofu.instances()) == [f"{FILE}.old"]


def test_ssh_failures_say_what_to_do(tofu, pve, site):
    tofu.write(PROVIDER + snippet("a") + snippet("b", datastore_id="local-lvm"))
    said = flowed(tofu.apply(status=1))
    assert "Set username in the provider's ssh block" in said
    assert "local-lvm does not hold snippets" in said

    server = site.serve_ssh(username="root", private_key="not a key")
    assert "is no private key" in flowed(tofu.apply(status=1))

    site.use_ssh(server, username="root", password=pve.password)
    other_key = " ".join(Path(server.key_file + ".pub").read_text().split()[:2])
    known_hosts = Path(tofu.environment["HOME"]) / ".ssh/known_hosts"
    known_hosts.write_text(server.known_hosts_line.replace(server.host_key, other_key))
    assert "is not the one in ~/.ssh/known_hosts" in flowed(tofu.apply(status=1))
    assert not pve.file("local:snippets/a.yaml").exists()


def test_an_image_is_imported_with_the_ssh_agents_key(tofu, pve, site, tmp_path_factory):
    server = site.serve_ssh(username="root", agent=True)
    socket = tmp_path_factory.mktemp("agent") / "s"
    tofu.environment["SSH_AUTH_SOCK"] = str(socket)
    pve.file("local:iso/cloud.img").write_bytes(IMAGE)
    disks = [
        block("disk", interface="scsi0", file_id="local:iso/cloud.img", size=5, discard="on"),
        block("disk", interface="scsi0", file_id="local:iso/missing.img"),
    ]
    tofu.write(PROVIDER + bpg("good", disks[0], source=None) + bpg("bad", disks[1], source=None))

    with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.PIPE) as agent:
        try:
            agent.stdout.readline()
            subprocess.run(["ssh-add", "-q", server.key_file], env=tofu.environment, check=True)
            said = flowed(tofu.apply(status=1))
        finally:
            agent.terminate()

    config = pve.vm("good").config
    disk = properties(config["scsi0"])
    assert (disk["size"], disk["discard"], config["boot"]) == ("5G", "on", "order=scsi0")
    assert "cloud.img" in pve.node.volume(disk[""]).source
    assert "unused0" not in config
    assert 'file_id = "local:iso/missing.img"' in said
    assert tofu.is_tainted(f"{BPG}.bad")

    def plan(*declared):
        tofu.write(PROVIDER + bpg("good", "".join(declared), source=None))
        return tofu.plan()[f"{BPG}.good"]

    assert plan(disks[0], disks[1].replace("scsi0", "scsi1")) == ["update"]
    assert plan(disks[1]) == ["delete", "create"]


def test_uploads_by_the_api(tofu, pve, tmp_path, web):
    (tmp_path / "a.iso").write_bytes(IMAGE)
    local, digest = str(tmp_path / "a.iso"), hashlib.sha256(IMAGE).hexdigest()
    for name in ("kept", "lost"):
        pve.file(f"local:iso/{name}.iso").write_text("older")
    (scratch := tmp_path / "scratch").mkdir()
    tofu.write(
        block('provider "proxmox"', tmp_dir=str(scratch))
        + file("url", block("source_file", path=f"{web}/a.iso?x=1", checksum=digest.upper()))
        + file("padded", block("source_raw", data="ab", file_name="padded.img", resize=5))
        + file("lost", block("source_file", path=local, file_name="lost.iso"))
        + file("kept", block("source_file", path=local, file_name="kept.iso"), overwrite=False)
        + file("sum", block("source_file", path=local, file_name="sum.iso", checksum="00"))
        + file("absent", block("source_file", path=str(tmp_path / "absent.iso")))
    )

    said = flowed(tofu.apply(status=1))

    stored = {path.name: path.read_bytes() for path in pve.file("local:iso/x").parent.iterdir()}
    assert stored == {
        "a.iso": IMAGE,
        "padded.img": b"ab   ",
        "lost.iso": IMAGE,
        "kept.iso": b"older",
    }
    for words in ("A file is overwritten", "The file exists", digest, "No such file"):
        assert words in said
    assert not list(scratch.iterdir())

    tofu.run("import", f"{FILE}.kept", "pve1/local:iso/kept.iso")
    assert tofu.attributes(f"{FILE}.kept")["file_name"] == "kept.iso"


def test_downloads(tofu, pve):
    for name in ("theirs", "offered"):
        pve.file(f"local:iso/{name}.img").write_text("older")
    good = download(
        "fresh", checksum=hashlib.sha256(IMAGE).hexdigest(), checksum_algorithm="sha256"
    ) + download("offered", file_name="offered.img", overwrite_unmanaged=True, overwrite=False)
    bad = (
        download("theirs", file_name="theirs.img")
        + download("sum", file_name="sum.img", checksum="0" * 32, checksum_algorithm="md5")
        + download("ending", file_name="disk.exe")
    )

    said = flowed(tofu.write(good + bad).apply(status=1))

    assert pve.file("local:iso/theirs.img").read_text() == "older"
    assert pve.file("local:iso/offered.img").read_bytes() == IMAGE
    assert tofu.attributes("proxmox_download_file.fresh")["id"] == "local:iso/cloud.img"
    for line in ('file_name = "theirs.img"', f'checksum = "{"0" * 32}"', 'file_name = "disk.exe"'):
        assert line in said

    pve.web[IMAGE_URL] = IMAGE + b"newer"
    assert tofu.write(good).plan() == {"proxmox_download_file.fresh": ["delete", "create"]}


def test_a_name_that_proxmox_would_change_is_refused(tofu, pve):
    """The state would not know the file, which may even take the place of somebody's."""
    theirs = pve.file("local:iso/a_b.iso")
    theirs.write_text("theirs")
    pve.web["https://images.example/v1~rc.img"] = IMAGE
    tofu.write(
        file("plus", block("source_raw", data="ours", file_name="a+b.iso"))
        + download("named", file_name="my disk.img")
        + download("unnamed", url="https://images.example/v1~rc.img")
    )

    said = flowed(tofu.apply(status=1))

    assert [path.read_bytes() for path in theirs.parent.iterdir()] == [b"theirs"]
    assert said.count("Proxmox would rename") == 3
    assert tofu.instances() == {}


def test_a_cloud_init_disk_is_a_cidata_image(tofu, pve):
    contents = {"user_data": "#cloud-config\nhostname: é\n", "network_config": "version: 2\n"}
    disk = 'resource "proxmox_cloud_init_disk" "a"'
    tofu.write(block(disk, name="a", pve_node="pve1", storage="local", **contents)).apply()

    image = pve.file("local:iso/tf-ci-a.iso").read_bytes()
    assert image[0x8028:0x802E].lower() == b"cidata"
    assert all(text.encode() in image for text in contents.values())
    assert b"meta-data" in image
    sha256 = tofu.attributes("proxmox_cloud_init_disk.a")["sha256"]
    assert sha256 == hashlib.sha256(image).hexdigest()


def test_the_list_of_vms(tofu, pve):
    pve.add_vm(101, "web-2", tags="prod;web")
    pve.add_vm(100, "web-1", tags="web", running=False)
    pve.add_vm(102, "db", node="pve2", tags="prod")
    lists = {
        "all": "",
        "node": 'node_name = "pve2"',
        "tags": 'tags = ["web", "prod"]',
        "templates": block("filter", name="template", values=[True]),
        "both": block("filter", name="name", values=["^web-"], regex=True)
        + block("filter", name="status", values=["stopped"]),
    }
    source = "proxmox_virtual_environment_vms"
    tofu.write(
        "".join(f'data "{source}" "{name}" {{\n{body}\n}}\n' for name, body in lists.items())
    )

    def found(name):
        return [vm["vm_id"] for vm in tofu.attributes(f"data.{source}.{name}")["vms"]]

    tofu.apply()
    assert [found(name) for name in lists] == [
        [100, 101, 9000, 9001, 102],
        [102],
        [101],
        [9000, 9001],
        [100],
    ]
    pve.nodes["pve2"].go_offline()
    assert "pve2 is left out" in flowed(tofu.apply(f"-target=data.{source}.all"))


def test_a_snippet_that_the_token_may_not_see_is_not_read_as_deleted(tofu, pve, site):
    site.serve_ssh()
    tofu.write(PROVIDER + snippet("a")).apply()
    privileges = set(pve.access.all_privileges) - {"Datastore.Allocate"}
    modest = {"PROXMOX_VE_API_TOKEN": pve.access.add_token("modest@pve!t", privileges)}

    said = flowed(tofu.apply("-refresh-only", status=1, env=modest))

    assert "Datastore.Allocate" in said
    assert list(tofu.instances()) == [f"{FILE}.a"]
