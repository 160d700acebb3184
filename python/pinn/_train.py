"""Run `pinn train`."""

import json
import logging
import os
import re
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, cast

from pinn import _program, _settings
from pinn._run import Run, open_run

# A line of pinn's log. The rest of standard error is its last word: an error, or advice.
LOG_LINE = re.compile(r'time="[^"]*" level=(\w+) msg=(.*)')

logger = logging.getLogger("pinn")


def train(
    config: str | os.PathLike[str],
    settings: Mapping[str, object] | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    threads: int | None = None,
) -> Run:
    """Solve a problem file. A run that misses its tolerance is returned too, with an AccuracyWarning.

    Progress goes to the logger "pinn". Ctrl-C saves the checkpoint before it raises KeyboardInterrupt.

    Args:
        settings: overrides of the file's keys, such as {"train.tolerance": 1e-4}.
        out: the run's folder; runs/<config name> by default.
        resume: go on from the folder's checkpoint, if it has one.
        threads: how many threads to use; every core by default.
    """
    command = [*_program.command("train", threads), "--json", f"--config={os.fspath(config)}"]
    command += _settings.flags(settings or {})
    if out is not None:
        command.append(f"--out={os.fspath(out)}")
    if resume:
        command.append("--resume")
    with tempfile.TemporaryFile() as summary:
        status, message = _follow(command, summary)
        if status not in (0, _program.EXIT_MISSED):
            raise _program.failure(status, message)
        summary.seek(0)
        return open_run(Path(json.load(summary)["checkpoint"]), threads)


def _follow(command: list[str], output: IO[bytes]) -> tuple[int, str]:
    """Run the command to its end, passing on its log. Return its status and its message."""
    try:
        # Should Python be killed, the next line of the log breaks this pipe, and that ends the training.
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE)
    except OSError as error:
        raise _program.unusable(command[0], error) from None
    message = []
    with process:
        try:
            for raw in cast(IO[bytes], process.stderr):
                line = raw.decode(errors="replace").rstrip()
                if logged := LOG_LINE.fullmatch(line):
                    logger.log(logging.INFO if logged[1] == "info" else logging.WARNING, "%s", logged[2])
                else:
                    message.append(line)
        except BaseException:
            _interrupt(process)
            raise
    return process.returncode, "\n".join(message)


def _interrupt(process: "subprocess.Popen[bytes]") -> None:
    """Have the training save and stop. A second Ctrl-C does not wait for that."""
    try:
        process.terminate()
        process.communicate()
    finally:
        process.kill()
        process.wait()
