"""A project for the providers' benchmarks, in which either we or a peer serve the configuration."""

import dataclasses
import json
import shlex

from bench.harness import Bench, Sample
from bench.harness.child import Child


class Project:
    """`source` is the address that the configuration names, and `provider` what runs for it."""

    def __init__(self, bench: Bench, name: str, source: str, provider: list[str]) -> None:
        self.bench = bench
        self.source = source
        self.kind = source.rpartition("/")[2]
        self.folder = bench.folder / "".join(c if c.isalnum() else "-" for c in name)
        self.peaks = self.folder / "peaks"
        plugin = self.folder / f"plugins/terraform-provider-{self.kind}"
        plugin.parent.mkdir(parents=True)

        measured = ["/usr/bin/time", "--format=%M", "--append", f"--output={self.peaks}", *provider]
        plugin.write_text(f"#!/bin/sh\nexec {shlex.join(measured)}\n")
        plugin.chmod(0o755)
        override = f'"{source}" = {json.dumps(str(plugin.parent))}'
        (self.folder / "tofurc").write_text(
            f"provider_installation {{\ndev_overrides {{ {override} }}\n}}\n"
        )
        self.environment = {"TF_CLI_CONFIG_FILE": str(self.folder / "tofurc")}

    def write(self, resources: str) -> None:
        requirement = f'required_providers {{ {self.kind} = {{ source = "{self.source}" }} }}'
        (self.folder / "main.tf").write_text(f"terraform {{\n{requirement}\n}}\n{resources}")

    def start(self, *arguments: str) -> Child:
        self.peaks.write_text("")
        return self.bench.start("tofu", *arguments, env=self.environment, cwd=self.folder)

    def finish(self, child: Child) -> Sample:
        """The command's time and CPU, with the peak memory of the provider alone."""
        sample = child.finish()
        peak = max(int(word) for word in self.peaks.read_text().split() if word.isdigit())
        return dataclasses.replace(sample, memory=peak * 1024)

    def run(self, *arguments: str) -> Sample:
        with self.start(*arguments) as child:
            return self.finish(child)

    def output(self, name: str) -> str:
        state = json.loads((self.folder / "terraform.tfstate").read_text())
        return str(state["outputs"][name]["value"])
