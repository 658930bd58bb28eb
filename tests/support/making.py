"""Running make in the environment that the tests are in."""

import os
import subprocess
import sys


def make(folder, *arguments, status=0, **variables):
    env = {name: value for name, value in os.environ.items() if name not in {"CI", "MAKEFLAGS", "MAKELEVEL"}}
    command = ["make", "READY=", f"PREFIX={sys.prefix}", *arguments]
    done = subprocess.run(command, cwd=folder, env=env | variables, capture_output=True, text=True)
    assert (done.returncode != 0) == (status != 0), done.stdout + done.stderr
    return done.stdout + done.stderr
