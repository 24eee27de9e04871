"""Every batch must end with the records of a calm local run, and no process may be left over.

sudo .venv/bin/python -m ops.soak --faults 1000
"""

import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, suppress
from itertools import count
from pathlib import Path
from typing import Annotated

import psutil
import typer

from ops.harness.cluster import Cluster, Json, is_alive
from ops.harness.games import calm_records, random_games
from ops.harness.network import Network, in_sandbox, obstacle
from ops.harness.postgres import Postgres
from ops.harness.scripted_engine import ScriptedEngine
from ops.harness.waiting import wait_for
from ops.soak.faults import SERVERS, Fault, NothingToStrikeError, Rig, schedule
from ops.soak.sender import LiveSender, Sender

SLOTS_PER_WORKER = 2
# After this many faults all are mended, and work must go on within so many seconds.
FAULTS_PER_WAVE = 100
RESUME_SECONDS = 45
PATIENCE_SECONDS = 300
# What a role says as it refuses to start, which an outage at that moment explains.
REFUSAL = "The database "


class Soak:
    def __init__(self, rig: Rig, senders: Sequence[Sender]) -> None:
        self.struck: Counter[str] = Counter()
        self.resumed_after: list[float] = []
        self.complaints: list[str] = []
        self._rig = rig
        self._senders = senders
        self._stop = threading.Event()
        self._sending = [_in_thread(sender.run, self._stop) for sender in senders]

    def strike(self, faults: Sequence[Fault]) -> None:
        began, lasting = time.monotonic(), {fault: ExitStack() for fault in faults}
        moments = [(at, fault) for fault in faults for at in (fault.start, fault.end)]
        for at, fault in sorted(moments, key=lambda moment: moment[0]):
            self._wait_until(lambda: time.monotonic() >= began + at, "the next fault")  # noqa: B023
            if at == fault.end:
                lasting[fault].close()
                continue
            with suppress(NothingToStrikeError):
                lasting[fault].enter_context(fault.kind.inflict(self._rig, fault.host))
                self.struck[fault.kind.name] += 1
                _say(f"{fault.kind.name} on {fault.host}, {fault.end - fault.start:.1f} s")

    def wait_for_a_game(self) -> float:
        """Return the seconds until each sender has another game done."""
        started, before = time.monotonic(), {each: each.games_done for each in self._senders}
        self._wait_until(lambda: all(each.games_done > n for each, n in before.items()), "games")
        done = sum(sender.games_done for sender in self._senders)
        _say(f"{self.struck.total()} faults so far, and {done} games done")
        return time.monotonic() - started

    def finish(self) -> None:
        self._stop.set()
        self._wait_until(lambda: all(each.done() for each in self._sending), "the last batches")

    def _wait_until(self, is_so: Callable[[], bool], what: str) -> None:
        def probe() -> bool:
            self._supervise()
            return is_so()

        wait_for(probe, what, PATIENCE_SECONDS, pause=0.05)

    def _supervise(self) -> None:
        for sending in self._sending:
            if sending.done():
                sending.result()
        cluster = self._rig.cluster
        for role, process in list(cluster.running.items()):
            if (status := process.poll()) is not None:
                last_words = cluster.log(role).strip().rpartition("\n")[2]
                if status not in (0, -signal.SIGTERM) and REFUSAL not in last_words:
                    self.complaints.append(f"{role} ended with status {status}: {last_words}")
                _say(f"{role} ended with status {status}")
                cluster.start_again(role)


def _in_thread(work: Callable[[threading.Event], None], stop: threading.Event) -> Future[None]:
    """Unlike an executor's, this thread does not keep a failed run from ending."""
    outcome: Future[None] = Future()

    def run() -> None:
        try:
            work(stop)
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


def _say(text: str) -> None:
    print(time.strftime("%H:%M:%S", time.gmtime()), text, file=sys.stderr, flush=True)


def _start(stack: ExitStack, folder: Path, roles: Sequence[str], seed: int, engine: Path) -> Rig:
    network = stack.enter_context(closing(Network([*SERVERS, *roles], seed)))
    disk = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="plymill-disk-")))
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2g", "disk", disk], check=True)
    stack.callback(subprocess.check_call, ["umount", "--lazy", disk])
    postgres = Postgres(address=network.addresses["database"], disk=disk)
    stack.callback(postgres.close)
    cluster = Cluster(folder, postgres.new_database(), network, engine=engine)
    stack.callback(cluster.close)
    for role in ("redis", *roles):
        cluster.start(role, *(("--jobs", SLOTS_PER_WORKER) if role.startswith("worker") else ()))
    return Rig(cluster, network, postgres, disk, random.Random(seed))


def _survivors(rig: Rig) -> list[str]:
    """Kill the roles, and name all processes that are then left beside the servers."""
    for role in list(rig.cluster.running):
        rig.cluster.stop(role)
    ours = psutil.Process()

    def left() -> list[psutil.Process]:
        expected = {ours, *ours.parents(), *ours.children(), *rig.postgres.processes()}
        return [each for each in psutil.process_iter() if each not in expected and is_alive(each)]

    with suppress(TimeoutError):
        wait_for(lambda: not left(), "the last process to end", 20)
    return [" ".join(process.cmdline()) for process in left()]


def _bare(record: Json) -> Json:
    return {name: value for name, value in record.items() if name not in ("id", "index")}


def soak(
    faults: int = 1000,
    seed: int = 1,
    replicas: Annotated[int, typer.Option(help="Aggregators, and as many workers.")] = 3,
    pace: Annotated[float, typer.Option(help="Seconds from one fault to the next.")] = 0.8,
    longest: Annotated[float, typer.Option(help="Seconds that a fault may last.")] = 22,
    games: Annotated[int, typer.Option(help="Games in a batch.")] = 4,
    search: Annotated[float, typer.Option(help="Seconds that a search takes.")] = 0.08,
    logs: Annotated[Path | None, typer.Option(help="A new folder for the roles' logs.")] = None,
    sandboxed: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Exit with status 0 if nothing was lost or changed, and work always resumed in time."""
    if not sandboxed:
        if reason := obstacle():
            sys.exit(f"The soak needs Linux and root: {reason}.")
        command = in_sandbox([sys.executable, "-m", "ops.soak", "--sandboxed", *sys.argv[1:]])
        os.execvp(command[0], command)
    folder = logs or Path(tempfile.mkdtemp(prefix="plymill-soak-"))
    _say(f"Logs are in {folder}")
    engine = ScriptedEngine(folder / "engine")
    engine.script(seconds=search)
    numbers = range(1, replicas + 1)
    roles = ["api", *(f"{kind}{n}" for kind in ("aggregator", "worker") for n in numbers)]
    hosts, chance, seeds = [*SERVERS, *roles], random.Random(seed), count(seed * 1_000_000)

    def batches(size: int, plies: int) -> Iterator[str]:
        return (random_games(size, plies, each) for each in seeds)

    with ExitStack() as stack:
        rig = _start(stack, folder, roles, seed, engine.path)
        senders = [Sender(rig.cluster, name, batches(games, 30)) for name in ("ann", "bob")]
        senders.append(LiveSender(rig.cluster, "cem", batches(1, 8)))
        run = Soak(rig, senders)
        run.wait_for_a_game()
        while (left := faults - run.struck.total()) > 0:
            run.strike(schedule(min(left, FAULTS_PER_WAVE), hosts, chance, pace, longest))
            run.resumed_after.append(run.wait_for_a_game())
        engine.script()
        run.finish()
        got = [record for sender in senders for record in sender.records()]
        complaints = run.complaints
        complaints += ["A batch was stored twice." for each in senders if each.has_other_batches()]
        survivors = _survivors(rig)
        complaints += [f"This process was left behind: {each}" for each in survivors]
        complaints += [
            f"{role}.log has a traceback." for role in roles if "Traceback" in rig.cluster.log(role)
        ]

    sent = "\n".join(pgn for sender in senders for pgn in sender.sent.values())
    calm = calm_records(sent, folder / "calm", engine=engine.path)
    same = sum(_bare(a) == _bare(b) for a, b in zip(got, calm, strict=False))
    if not same == len(calm) == len(got):
        complaints.append(f"Of {len(got)} records, only {same} are those of the calm run.")
    if (slowest := max(run.resumed_after)) > RESUME_SECONDS:
        complaints.append("Work was slow to resume.")
    print(dict(run.struck.most_common()), *complaints, sep="\n")
    print(
        f"{run.struck.total()} faults of {len(run.struck)} kinds on {len(hosts)} hosts; "
        f"{same} of {len(calm)} records identical; {len(survivors)} processes left; "
        f"after a wave of faults, each sender had another game in "
        f"{statistics.median(run.resumed_after):.1f} s at the median, and {slowest:.1f} s at most"
    )
    raise typer.Exit(1 if complaints else 0)


if __name__ == "__main__":
    typer.run(soak)
