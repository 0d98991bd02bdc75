#!/usr/bin/env python3
"""Times the language server on one file of a real project, as an editor would feel it."""

import argparse
import json
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Message = dict[str, Any]


class Server:
    def __init__(self, command: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([command, "lsp"], stdin=pipe, stdout=pipe)
        self.requests = 0

    def send(self, message: Message) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def wait_for(self, is_wanted: Callable[[Message], bool]) -> Message:
        assert self.process.stdout
        while True:
            length = int(self.process.stdout.readline().split()[1])
            self.process.stdout.readline()
            message: Message = json.loads(self.process.stdout.read(length))
            if is_wanted(message):
                return message

    def ask(self, method: str, params: Message | None) -> Any:
        self.requests += 1
        self.send({"id": self.requests, "method": method, "params": params})
        return self.wait_for(lambda message: message.get("id") == self.requests)["result"]

    def wait_for_diagnostics(self, version: int) -> None:
        self.wait_for(lambda message: message.get("params", {}).get("version") == version)

    def megabytes(self, row: str) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{row}:")[1].split()[0]) / 1024

    def cpu_seconds(self) -> float:
        # Linux names the CPU clock of another process like this.
        return time.clock_gettime((~self.process.pid << 3) | 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a source file that calls a function on self")
    parser.add_argument("--command", default="target/release/multiprogs")
    parser.add_argument("--edits", type=int, default=1000)
    args = parser.parse_args()

    text, uri = args.file.read_text("latin-1"), args.file.resolve().as_uri()
    calls = list(re.finditer(r"(?<=\s)(?!if|while|return)(\w+) ?\(self\.?", text))
    call = calls[len(calls) // 2]
    line = text.count("\n", 0, call.start(1))
    start = {"line": line, "character": 0}
    name = {"line": line, "character": call.start(1) - text.rfind("\n", 0, call.start(1)) - 1}
    times: dict[str, list[tuple[float, float]]] = {}
    began, server = time.perf_counter(), Server(args.command)

    def timed(label: str, action: Callable[..., Any], *arguments: Any) -> Any:
        wall, cpu = time.perf_counter(), server.cpu_seconds()
        result = action(*arguments)
        times.setdefault(label, []).append((time.perf_counter() - wall, server.cpu_seconds() - cpu))
        return result

    def request(label: str, method: str, position: Message) -> None:
        params = {"textDocument": {"uri": uri}, "position": position}
        context = {"context": {"includeDeclaration": True}}
        assert timed(label, server.ask, f"textDocument/{method}", params | context), label

    def edit(version: int) -> None:
        """Types `self.` at the start of the line, or takes it out again."""
        end, new = (start, "self.") if version % 2 else (start | {"character": 5}, "")
        changes = [{"range": {"start": start, "end": end}, "text": new}]
        params = {"textDocument": {"uri": uri, "version": version}, "contentChanges": changes}
        server.send({"method": "textDocument/didChange", "params": params})
        server.wait_for_diagnostics(version)

    server.ask("initialize", {"capabilities": {}, "rootUri": args.file.resolve().parent.as_uri()})
    document = {"uri": uri, "languageId": "quakec", "version": 0, "text": text}
    server.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
    server.wait_for_diagnostics(0)
    times["start to first diagnostics"] = [(time.perf_counter() - began, server.cpu_seconds())]

    peaks = []
    for version in range(1, args.edits + 1):
        timed("edit that breaks it" if version % 2 else "edit that mends it", edit, version)
        if version % 2:
            request("completion of a field", "completion", start | {"character": 5})
        else:
            request("definition", "definition", name)
            request("completion of a name", "completion", name)
            request("references", "references", name)
        if version % max(args.edits // 10, 1) == 0:
            peaks.append(f"{server.megabytes('VmHWM'):.0f}")
    server.ask("shutdown", None)
    server.send({"method": "exit"})

    print(f"{'median ms':28}{'wall':>8}{'CPU':>8}")
    for label, samples in times.items():
        wall, cpu = (statistics.median(column) * 1000 for column in zip(*samples, strict=True))
        print(f"{label:28}{wall:8.1f}{cpu:8.1f}")
    print("peak MB after each tenth of the edits:", *peaks)


if __name__ == "__main__":
    main()
