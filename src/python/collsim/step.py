"""What a rank can do in an algorithm of your own. A peer is a rank of the call, and is taken round the ring."""

from enum import IntEnum
from typing import NamedTuple


class Region(NamedTuple):
    """A range of one of a rank's buffers, in bytes."""

    buffer: int
    offset: int
    size: int

    def part(self, start: int, size: int) -> "Region":
        if start < 0 or size < 0 or start + size > self.size:
            raise ValueError(f"{size} bytes from {start} on are not within a region of {self.size}")
        return Region(self.buffer, self.offset + start, size)


class Kind(IntEnum):
    SEND = 0
    RECEIVE = 1
    EXCHANGE = 2
    POST_SEND = 3
    POST_RECEIVE = 4
    WAIT_SEND = 5
    WAIT_RECEIVE = 6
    WAIT_ALL = 7
    COPY = 8
    REDUCE = 9


NOTHING: Region = Region(0, 0, 0)


class Step(NamedTuple):
    kind: Kind
    to: int = 0
    sender: int = 0
    source: Region = NOTHING
    target: Region = NOTHING
    operand: Region = NOTHING


def send(data: Region, to: int) -> Step:
    return Step(Kind.SEND, to=to, source=data)


def receive(into: Region, sender: int) -> Step:
    """`into` has exactly the size of what is sent."""
    return Step(Kind.RECEIVE, sender=sender, target=into)


def exchange(data: Region, to: int, into: Region, sender: int) -> Step:
    """As MPI_Sendrecv."""
    return Step(Kind.EXCHANGE, to, sender, data, into)


def post_send(data: Region, to: int) -> Step:
    return Step(Kind.POST_SEND, to=to, source=data)


def post_receive(into: Region, sender: int) -> Step:
    return Step(Kind.POST_RECEIVE, sender=sender, target=into)


def wait_send() -> Step:
    """For the oldest posted send."""
    return Step(Kind.WAIT_SEND)


def wait_receive() -> Step:
    """For the oldest posted receive."""
    return Step(Kind.WAIT_RECEIVE)


def wait_all() -> Step:
    return Step(Kind.WAIT_ALL)


def copy(data: Region, into: Region) -> Step:
    return Step(Kind.COPY, source=data, target=into)


def reduce(left: Region, right: Region, into: Region) -> Step:
    """into = left op right. `into` may be either operand."""
    return Step(Kind.REDUCE, source=left, target=into, operand=right)
