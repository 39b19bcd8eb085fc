"""After Terraform and the provider are killed, the next apply finishes their work on a domain.

To imitate a kill that comes after a step and before Terraform has saved its result, a test puts
the earlier state back."""

from lab.tools import until
from support.libvirt_project import domain

VM = "libvirt_domain.vm"
NIC = 'network_interface {\nnetwork_name = "default"\n}\n'
RESERVED = NIC.replace("}", 'addresses = ["192.168.122.222"]\n}')
SCSI = 'disk {\nfile = "/a"\nscsi = true\n}\n'


def test_a_new_domain_is_adopted(project, lab):
    project.deploy(domain(RESERVED + NIC, running=True))
    first, run = project.attributes(VM), lab.virsh("domid", "vm")
    project.state_file.unlink()
    project.apply()
    assert project.attributes(VM) == first
    assert lab.virsh("domid", "vm") == run


def test_a_new_domain_is_adopted_after_an_edit_too(project, host):
    project.deploy(domain(NIC + SCSI))
    first = project.attributes(VM)
    project.state_file.unlink()
    project.deploy(domain(NIC + SCSI, memory=64))
    assert project.attributes(VM) == first | {"memory": 64}
    assert host.domain("vm").findtext("memory") == "65536"


def test_no_other_project_or_resource_adopts_a_domain(project, make_project, lab):
    def twin(label):
        return domain("").replace('"libvirt_domain" "vm"', f'"libvirt_domain" "{label}"')

    project.deploy(domain(""))
    definition = lab.virsh("dumpxml", "vm")
    make_project().errors(domain("")).expect(VM, "name", "exists")
    assert lab.virsh("dumpxml", "vm") == definition

    project.errors(domain("") + twin("b")).expect("libvirt_domain.b", "name", "exists")
    project.destroy()
    later = twin("b").replace("memory", f"depends_on = [{VM}]\nmemory")
    project.errors(domain("") + later).expect("libvirt_domain.b", "name", "exists")


def test_an_update_is_not_made_twice(project, host):
    project.deploy(domain(NIC + 'disk { file = "/root" }'))
    earlier = project.state_file.read_text()
    project.deploy(domain(NIC + RESERVED + 'disk { file = "/root" }\n' + SCSI, memory=64))
    finished = project.attributes(VM)

    project.state_file.write_text(earlier)
    project.apply()
    devices = host.domain("vm").find("devices")
    assert (len(devices.findall("disk")), len(devices.findall("interface"))) == (2, 2)
    assert (
        project.attributes(VM)["network_interface"][1]["mac"]
        == (finished["network_interface"][1]["mac"])
    )
    assert project.changes() == {}


def test_a_restart_is_not_forgotten(project, host, lab):
    project.deploy(domain("", running=True))
    applying = project.start_deploy(domain("", running=True, memory=64))
    until(lambda: host.domain("vm").findtext("memory") == "65536", "the new definition")
    project.kill(applying, provider_too=True)

    # The guest goes off between the next plan and its apply.
    project.run("plan", "-out=plan")
    lab.virsh("destroy", "vm")
    project.run("apply", "plan")
    assert "65536 KiB" in lab.virsh("dominfo", "vm")
    assert lab.virsh("domstate", "vm") == "running"
    assert project.changes() == {}
