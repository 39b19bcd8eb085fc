"""How `guestip terraform use` checks a project's files and state before it replaces a provider."""

import json
import random
from pathlib import Path

import pytest

LIBVIRT = "dmacvicar/libvirt"

# A valid configuration, with much that could be mistaken for an argument or the end of a block.
AWKWARD = r"""
/* resource "libvirt_commented" "a" { */
# resource "libvirt_commented" "b" {
locals {
  text  = "} ${format("%s}", "\"{")} $${ %%{ %{if true}x%{endif} // no comment"
  table = { for key, value in { "a" : 1, (lower("B")) = 2 } : key => value... if value >= 1 }
  list  = [for n in range(2) : n == 0 ? { a = "]" } : { a = "[" }]
}
resource "libvirt_cloudinit_disk" "a" {
  count     = 1 // }
  name      = (
    "a"
  )
  user_data = <<-YAML
    }
    bogus = "${local.text}
    YAML
  lifecycle { ignore_changes = [name] }
  provisioner "local-exec" { command = "true" }
}
resource "libvirt_domain" "a" {
  name = "a"
  dynamic "network_interface" {
    for_each = local.list
    content { network_name = network_interface.value.a }
  }
}
resource "terraform_data" "other" { input = 1 }
"""


def test_awkward_syntax_is_read_as_the_program_reads_it(folder):
    folder.require(LIBVIRT)
    folder.write("main.tf", AWKWARD)
    folder.write(".hidden.tf", "{")
    assert folder.use().stderr == ""
    folder.run("validate")

    folder.write("main.tf", AWKWARD + 'resource "libvirt_last" "a" {}\n')
    line = AWKWARD.count("\n") + 1
    assert f"main.tf:{line}: guestip's provider has no resource libvirt_last" in folder.refusal()


def test_damaged_files_are_never_a_crash(folder):
    folder.require(LIBVIRT)
    generator = random.Random(1)
    for number in range(300):
        text = list(AWKWARD if number % 2 else json.dumps({"resource": {"a": [{"b": AWKWARD}]}}))
        for _ in range(3):
            text[generator.randrange(len(text))] = generator.choice('"{}[]()\\$<\n=:,/*')
        suffix = "tf" if number % 2 else "tf.json"
        folder.write(f"{number}.{suffix}", "".join(text[: generator.randrange(2 * len(text))]))
    assert folder.refusal().endswith("nothing was changed\n")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('\nresource "a" "b" {\n', "main.tf:2: this block is not closed"),
        ('a = "b\n', "main.tf:1: this string does not end"),
        ("a = <<X\nY\n", "main.tf:1: this heredoc does not end"),
        ("a = " + "[" * 100_000, "main.tf:1: this is nested more than 256 deep"),
        ("a " * 100_000, "main.tf:1: this is nested more than 256 deep"),
        ("a = 1\n".encode("utf-16"), "main.tf: this looks like UTF-16"),
        ("# a comment\ra = 1\r", "main.tf: its lines end in CR alone"),
        (b" " * ((16 << 20) + 1), "at most 16 MiB"),
    ],
    ids=["block", "string", "heredoc", "deep", "labels", "utf-16", "cr", "large"],
)
def test_a_file_that_cannot_be_read(folder, content, said):
    folder.require(LIBVIRT)
    folder.write("main.tf", content)
    assert said in folder.refusal()


@pytest.mark.parametrize(
    ("source", "pin", "version"),
    [
        (LIBVIRT, None, "0.8.3"),
        (LIBVIRT, "~> 0.8", "0.8.3"),
        (LIBVIRT, "= 0.6.14", "0.6.14"),
        (LIBVIRT, "~>0.7.1", "0.7.1"),
        (LIBVIRT, "> 0.7, < 0.8", "0.7.1"),
        (LIBVIRT, "< 0.8", "0.7.0"),
        (LIBVIRT, "~> 0.8.0, != 0.8.3", "0.8.4"),
        (f"registry.opentofu.org/{LIBVIRT}", ">= 0.6.0", "0.8.3"),
    ],
)
def test_the_version_meets_the_pin(folder, source, pin, version):
    folder.require(source, pin)
    assert f" {version}.\n" in folder.use().stdout
    folder.run("init")


@pytest.mark.parametrize(
    ("source", "pin", "locked", "said"),
    [
        (LIBVIRT, "~> 0.9", None, "`tofu init` first"),
        (LIBVIRT, ">= 0.7", "0.9.1", "`tofu init` first"),
        (LIBVIRT, "0.7.6, 0.8.1", None, "versions.tf:3: no version"),
        (LIBVIRT, "latest", None, "versions.tf:3: this is not a version constraint"),
        ("example/libvirt", None, None, "nothing to do"),
    ],
)
def test_a_version_that_is_not_replaced(folder, source, pin, locked, said):
    folder.require(source, pin)
    if locked:
        folder.lock(source, locked)
    assert said in folder.refusal()


def test_an_override_file_replaces_a_pin(folder):
    folder.require(LIBVIRT, "0.7.6")
    (folder.path / "versions.tf").rename(folder.path / "a_override.tf")
    folder.require(LIBVIRT, "0.9.0")
    assert "0.7.6" in folder.use().stdout


def test_all_that_is_not_served_is_named(folder):
    folder.require(LIBVIRT)
    lines = [
        'provider "libvirt" { colour = "1" }',
        'resource "libvirt_secret" "a" {}',
        'data "libvirt_secrets" "a" {}',
        'resource "libvirt_domain" "a" { cpu = "host" }',
        'resource "libvirt_domain" "c" { network_interface { colour = 1 } }',
        'resource "libvirt_domain" "d" { dynamic "console" { content { colour = 1 } } }',
        'resource "libvirt_domain" "e" { name {} }',
        'resource "odd" "g" { provider = libvirt.west }',
        'check "h" { data "libvirt_inside" "a" {} }',
    ]
    named = ["provider.libvirt.colour", "libvirt_secret", "data source libvirt_secrets"]
    named += ["cpu must be written as a", "network_interface.colour", "console.colour"]
    named += ["name must be", "odd", "inside"]
    folder.write("main.tf", "\n".join(lines))
    said = folder.refusal().splitlines()
    assert len(said) == len(lines) + 1
    for number, name in enumerate(named, 1):
        assert any(f" main.tf:{number}: " in line and name in line for line in said), name


def test_json_syntax(folder):
    nic = {"network_name": '${lookup({a = "}"}, "a")}'}
    domain = {"//": "a comment", "name": "a", "network_interface": [nic, nic]}
    configuration = {
        "terraform": [{"required_providers": {"virt": {"source": LIBVIRT, "version": "0.8.1"}}}],
        "provider": {"virt": [{"uri": "test:///default"}]},
        "resource": {"libvirt_domain": {"a": domain}},
    }
    domain["provider"] = "virt"
    folder.write("main.tf.json", json.dumps(configuration, indent=1))
    assert "0.8.1" in folder.use().stdout
    folder.run("validate")

    nic["colour"] = "red"
    text = json.dumps(configuration, indent=1)
    folder.write("main.tf.json", text)
    line = text[: text.index("colour")].count("\n") + 1
    assert f"main.tf.json:{line}: guestip's provider has no libvirt_domain." in folder.refusal()


def test_downloaded_modules(folder, tmp_path):
    remote = tmp_path / "remote"
    folder.require(LIBVIRT, "0.7.1", folder=remote / "inner")
    folder.write(remote / "main.tf", 'module "inner" { source = "./inner" }')
    folder.require(LIBVIRT)
    folder.write("main.tf", 'module "near" { source = "./near" }')
    folder.write("near/main.tf", f'module "far" {{ source = "file://{remote}" }}')
    assert "near/main.tf:1: module near.far is not downloaded" in folder.refusal()

    folder.run("get")
    assert "0.7.1" in folder.use().stdout
    folder.write(remote / "inner/main.tf", 'resource "libvirt_odd" "a" {}')
    assert ".terraform/modules/near.far/inner/main.tf:1: " in folder.refusal()


def test_a_module_that_calls_itself_and_one_that_is_missing(folder):
    folder.require(LIBVIRT)
    folder.write("main.tf", 'module "a" { source = "./" }\nmodule "b" { source = "./gone" }')
    assert folder.refusal().startswith("guestip: main.tf:2: ")


def state_with(*resources):
    """The text of a state. Each resource is a mode, a type and the source of its provider."""
    entries = [
        {"module": "module.m", "mode": mode, "type": kind, "name": "old", "instances": [{}]}
        | {"provider": f'module.m.provider["registry.terraform.io/{source}"].west'}
        for mode, kind, source in resources
    ]
    return json.dumps({"version": 4, "resources": entries})


@pytest.mark.parametrize(
    ("path", "backend"),
    [
        ("terraform.tfstate", None),
        ("terraform.tfstate.d/staging/terraform.tfstate", None),
        ("elsewhere.json", {"type": "local", "config": {"path": "elsewhere.json"}}),
    ],
)
def test_a_resource_that_is_only_in_the_state(folder, path, backend):
    folder.require(LIBVIRT)
    folder.write(".terraform/terraform.tfstate", json.dumps({"backend": backend}))
    harmless = [
        ("managed", "libvirt_domain", LIBVIRT),
        ("data", "libvirt_secrets", LIBVIRT),
        ("managed", "libvirt_secret", "example/libvirt"),
    ]
    folder.write(path, state_with(*harmless, ("managed", "libvirt_secret", LIBVIRT)))
    said, _ = folder.refusal().splitlines()
    assert f"{path} holds module.m.libvirt_secret.old" in said

    folder.write(path, state_with(*harmless))
    assert folder.use().stderr == ""


def test_a_state_that_is_damaged_or_left_behind_by_a_backend(folder):
    folder.require(LIBVIRT)
    folder.write("terraform.tfstate", '{"resources": [')
    assert "warning: terraform.tfstate cannot be read" in folder.use().stderr

    folder.write("terraform.tfstate", state_with(("managed", "libvirt_odd", LIBVIRT)))
    folder.write(".terraform/terraform.tfstate", '{"backend": {"type": "s3"}}')
    assert "warning: the state is in the s3 backend, so it is not checked" in folder.use().stderr


def test_an_encrypted_state(folder):
    folder.require(LIBVIRT)
    folder.write("terraform.tfstate", '{"encrypted_data": "AAAA", "encryption_version": "v0"}')
    assert "warning: terraform.tfstate is encrypted" in folder.use().stderr


def test_a_backend_that_is_not_initialised(folder):
    folder.require(LIBVIRT)
    folder.write("main.tf", 'terraform {\n  cloud { organization = "a" }\n}')
    unchecked, elsewhere = folder.use().stderr.splitlines()
    assert "main.tf:2: warning: the state is in the cloud backend" in unchecked
    assert "execution mode" in elsewhere

    folder.write("override.tf", 'terraform {\n  backend "local" { path = "elsewhere.json" }\n}')
    folder.write("elsewhere.json", state_with(("managed", "libvirt_odd", LIBVIRT)))
    assert folder.refusal().startswith("guestip: elsewhere.json holds module.m.libvirt_odd.old")


def test_an_empty_folder(folder):
    assert "no .tf file" in folder.refusal()


OVERRIDES = f'provider_installation {{ dev_overrides {{ "{LIBVIRT}" = "/x" }} }}'
JSON_OVERRIDES = {"provider_installation": {"dev_overrides": {LIBVIRT: "/x"}}}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".tofurc", OVERRIDES),
        (".config/opentofu/tofurc", OVERRIDES),
        (".terraform.d/a.tfrc.json", json.dumps(JSON_OVERRIDES)),
    ],
)
def test_dev_overrides(folder, name, text):
    folder.require(LIBVIRT)
    settings = folder.write(Path(folder.environment["HOME"], name), text)
    assert f"{settings}:1: dev_overrides" in folder.refusal()
    folder.use(env={"TF_CLI_CONFIG_FILE": "/dev/null"})
    assert not folder.is_in_place()
    assert "dev_overrides" in folder.refusal(env={"TF_CLI_CONFIG_FILE": str(settings)})


@pytest.mark.parametrize("name", ["terraform.d", ".terraform/providers", ".terraform.lock.hcl"])
def test_nothing_is_written_through_a_link(folder, tmp_path, name):
    folder.require(LIBVIRT)
    shared = tmp_path / "shared"
    shared.mkdir()
    (folder.path / name).parent.mkdir(exist_ok=True)
    (folder.path / name).symlink_to(shared)
    assert f"{name} is a symbolic link" in folder.refusal()
    assert not any(shared.iterdir())
