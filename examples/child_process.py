"""Keep `placeopt batch -` as a child process, as a game engine in any language would."""

import json
import subprocess
import sys

command = [sys.executable, "-m", "placeopt", "batch", "-", "--jobs", "1"]
with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as child:
    assert child.stdin and child.stdout
    script = ["thief enters bank", "police arrive"]
    for turn, event in enumerate(["alarm rings", "police arrest thief"]):
        print(json.dumps({"id": turn, "script": script, "events": [event]}), file=child.stdin, flush=True)
        script = json.loads(child.stdout.readline())["script"]
    print(script)
