"""A stand-in for `openclaw`. It prints the files of its folder, which hold what version 2026.9.6 prints."""

import json
import pathlib
import sys

arguments: list[str] = sys.argv[1:]
message: str | None = None
if "--message-file" in arguments:
    message = pathlib.Path(arguments[arguments.index("--message-file") + 1]).read_text()
    name = "trial" if message.startswith("This is a test") else "run"
else:
    name = "config.get" if "gateway" in arguments else arguments[-2]
with open("calls.jsonl", "a") as calls:
    print(json.dumps({"name": name, "arguments": " ".join(arguments), "message": message}), file=calls)
printed = json.loads(pathlib.Path(f"{name}.json").read_text())
print("[plugins] a line of log")
print(json.dumps(printed, indent=2))
sys.exit(printed.get("ok") is False or printed.get("status") == "error")
