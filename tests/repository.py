"""A fresh clone of the working tree, to run DVC in."""

import re
import shutil

import yaml
from support import ROOT, run, succeed

from spectralbio.files import read_json


class Repository:
    def __init__(self, path, env, source=ROOT, without=()):
        self.path, self.env = path, env
        for name in succeed(
            "git", "ls-files", "-co", "--exclude-standard", cwd=source
        ).splitlines():
            if not name.startswith(without) and (source / name).exists():
                (path / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source / name, path / name)
        self.do("git init -q")
        self.commit()

    def do(self, command):
        return succeed(*command.split(), cwd=self.path, env=self.env)

    def fail(self, command):
        result = run(*command.split(), cwd=self.path, env=self.env)
        assert result.returncode
        return result.stdout + result.stderr

    def commit(self):
        self.do("git add -A")
        self.do("git -c user.name=test -c user.email=test@example.org commit -qm state")

    def set(self, **sections):
        params = yaml.safe_load((self.path / "params.yaml").read_text())
        for name, value in sections.items():
            params[name] = params[name] | value if isinstance(value, dict) else value
        (self.path / "params.yaml").write_text(yaml.safe_dump(params, sort_keys=False))

    def metrics(self, name):
        return read_json(self.path / f"reports/metrics/{name}.json")


def stages_run(log):
    return set(re.findall(r"Running stage '([^']+)'", log))
