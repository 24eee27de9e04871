"""Hosts in network namespaces, joined by a switch that can delay and drop their packets.

The switch is a thread between TUN devices, as not every kernel has netem. TCP sees real loss.
"""

import fcntl
import heapq
import os
import random
import select
import shutil
import socket
import struct
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ops.harness.waiting import wait_for

TUN = Path("/dev/net/tun")
MTU = 9000
# From linux/if_tun.h. The flags ask for bare IP packets.
_TUNSETIFF, _IFF_TUN_NO_PI = 0x400454CA, 0x1001
_IPV4_WITHOUT_OPTIONS, _SYN = 0x45, 0x02
# The shell is the first process of the new namespace, and so reaps the orphans.
_SANDBOX = (
    *("unshare", "--net", "--mount", "--pid", "--mount-proc", "--fork", "--kill-child"),
    *("sh", "-c", '"$@"; exit $?', "sh"),
)

#: An address and a port, as in a packet.
End = bytes


def in_sandbox(command: Sequence[str]) -> list[str]:
    """Return *command* with a network, mounts and processes of its own, which all end with it."""
    return [*_SANDBOX, *command]


def obstacle() -> str | None:
    """Say why this machine cannot make a `Network`, if it cannot."""
    if missing := [name for name in ("ip", "nsenter", "unshare") if not shutil.which(name)]:
        return f"{' and '.join(missing)} must be installed"
    trial = subprocess.run(
        in_sandbox(["ip", "tuntap", "add", "mode", "tun"]), capture_output=True, text=True
    )
    return f"namespaces cannot be made: {trial.stderr.strip()}" if trial.returncode else None


@dataclass(frozen=True, slots=True, eq=False)
class _Impairment:
    #: Pairs of a source's and a destination's address.
    paths: frozenset[bytes]
    delay: float
    loss: float


class Network:
    """Make it inside `in_sandbox`. This process is on the first of *hosts*."""

    def __init__(self, hosts: Sequence[str], seed: int) -> None:
        self.addresses = {host: f"10.0.0.{number}" for number, host in enumerate(hosts, 1)}
        self._chance = random.Random(seed)
        #: A process for each other host, which keeps its namespace.
        self._keepers = {host: _new_namespace() for host in hosts[1:]}
        self._devices = {self._packed(host): self._plug_in(host) for host in hosts}
        self._impairments: list[_Impairment] = []
        self._connections: set[frozenset[End]] = set()
        self._silenced: set[frozenset[End]] = set()
        threading.Thread(target=self._switch, daemon=True).start()

    def on(self, host: str, command: Sequence[str]) -> list[str]:
        """Return a command that becomes *command* on *host*."""
        if keeper := self._keepers.get(host):
            return [str(shutil.which("nsenter")), f"--net=/proc/{keeper.pid}/ns/net", *command]
        return list(command)

    @contextmanager
    def impaired(
        self, paths: Sequence[tuple[str, str]], *, delay: float = 0, loss: float = 0
    ) -> Iterator[None]:
        """Delay or lose packets from the first host of each of *paths* to the second."""
        packed = frozenset(self._packed(source) + self._packed(sink) for source, sink in paths)
        impairment = _Impairment(packed, delay, loss)
        self._impairments = [*self._impairments, impairment]
        try:
            yield
        finally:
            self._impairments = [each for each in self._impairments if each is not impairment]

    def silence(self, host: str) -> None:
        """Drop every packet of *host*'s open connections, as a firewall that forgot them does."""
        address = self._packed(host)
        self._silenced |= {
            ends for ends in self._connections.copy() if any(end[:4] == address for end in ends)
        }

    def close(self) -> None:
        for keeper in self._keepers.values():
            keeper.kill()
            keeper.wait()

    def _packed(self, host: str) -> bytes:
        return socket.inet_aton(self.addresses[host])

    def _plug_in(self, host: str) -> int:
        device = os.open(TUN, os.O_RDWR | os.O_NONBLOCK)
        fcntl.ioctl(device, _TUNSETIFF, struct.pack("16sH", host.encode(), _IFF_TUN_NO_PI))
        if keeper := self._keepers.get(host):
            subprocess.run(["ip", "link", "set", "dev", host, "netns", str(keeper.pid)], check=True)
        steps = (
            f"address add {self.addresses[host]}/24 dev {host}\n"
            f"link set dev {host} mtu {MTU} up\n"
            "link set dev lo up\n"
        )
        subprocess.run(self.on(host, ["ip", "-batch", "-"]), input=steps, text=True, check=True)
        return device

    def _switch(self) -> None:
        under_way: list[tuple[float, int, bytes]] = []
        order, devices = count(), list(self._devices.values())
        while True:
            wait = max(0, under_way[0][0] - time.monotonic()) if under_way else None
            for device in select.select(devices, [], [], wait)[0]:
                try:
                    packet = os.read(device, MTU)
                except OSError:
                    return  # The hosts are gone.
                if (delay := self._fate(packet)) is not None:
                    heapq.heappush(under_way, (time.monotonic() + delay, next(order), packet))
            while under_way and under_way[0][0] <= time.monotonic():
                packet = heapq.heappop(under_way)[2]
                with suppress(KeyError, OSError):
                    os.write(self._devices[packet[16:20]], packet)

    def _fate(self, packet: bytes) -> float | None:
        """Return how long *packet* takes, or None if it is lost."""
        if packet[0] != _IPV4_WITHOUT_OPTIONS or packet[9] != socket.IPPROTO_TCP:
            return None
        ends = frozenset((packet[12:16] + packet[20:22], packet[16:20] + packet[22:24]))
        if packet[33] & _SYN:
            self._connections.add(ends)
            self._silenced.discard(ends)
        met = [each for each in self._impairments if packet[12:20] in each.paths]
        if ends in self._silenced or any(self._chance.random() < each.loss for each in met):
            return None
        return sum(each.delay for each in met)


def _new_namespace() -> subprocess.Popen[bytes]:
    keeper = subprocess.Popen(["unshare", "--net", "sleep", "infinity"])
    ours, its = (Path(f"/proc/{pid}/ns/net") for pid in ("self", keeper.pid))
    wait_for(lambda: its.readlink() != ours.readlink(), "a namespace", pause=0.01)
    return keeper
