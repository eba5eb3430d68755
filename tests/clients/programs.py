"""Running the programs that the tests drive."""

import json
import os
import subprocess
from pathlib import Path


def run(folder, *command, stdin="", status=0, **environment):
    """Returns the program's stdout, or its stderr if it is meant to fail."""
    options = {"cwd": folder, "env": os.environ | environment, "input": stdin, "timeout": 600}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert done.returncode == status, done.stdout[-5000:] + done.stderr[-3000:]
    return done.stderr if status else done.stdout


def ask_client(client, script, *arguments):
    """Returns the JSON that a script of this folder prints in a client's own environment."""
    python = Path(os.environ["DAMZERO_CLIENTS"], client, "bin", "python")
    return json.loads(run(None, python, Path(__file__).parent / script, *arguments))
