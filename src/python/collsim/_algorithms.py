"""Algorithms that are Python generators of steps."""

import itertools
import operator
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from collsim._native import InputError, register_generator
from collsim.step import Kind, Region, Step

_SCRATCH_BUFFERS: int = 3
_LARGEST_SCRATCH: int = 2**50
_BATCH: int = 64


@dataclass(frozen=True)
class Call:
    """One rank's view of a call. `input` and `output` are MPI's send and receive buffers; a bcast has only `output`."""

    rank: int
    ranks: int
    root: int
    nodes: int
    element: int
    input: Region
    output: Region
    _total: int
    _starts: list[int]

    def scratch(self, number: int, size: int) -> Region:
        if not (0 <= number < _SCRATCH_BUFFERS and 0 <= size <= _LARGEST_SCRATCH):
            raise ValueError(f"there is no scratch buffer {number} of {size} bytes; they are numbered 0 to 2")
        return Region(2 + number, 0, size)

    def block(self, region: Region, first: int, count: int = 1) -> Region:
        """Of a region that is divided into a block for each rank. `first` is taken round the ring."""
        first %= self.ranks
        each, larger = divmod(region.size // self.element, self.ranks)

        def start(number: int) -> int:
            if self._starts and region.size == self._total:
                return self._starts[number]
            return self.element * (each * number + min(number, larger))

        return region.part(start(first), start(first + count) - start(first))


@dataclass(frozen=True)
class Algorithm:
    """Stands for its name wherever an argument takes one."""

    name: str
    steps: Callable[[Call], Iterable[Step]]

    def __str__(self) -> str:
        return self.name

    def __call__(self, call: Call) -> Iterable[Step]:
        return self.steps(call)


def _checked(steps: Iterable[Step], call: Call) -> Iterator[tuple[int, ...]]:
    """As algorithms.cpp takes them. The engines trust what passes here."""
    sizes: tuple[int, ...] = (call.input.size, call.output.size, *[_LARGEST_SCRATCH] * _SCRATCH_BUFFERS)
    sends: int = 0
    receives: int = 0
    for step in steps:
        if not isinstance(step, Step):
            raise TypeError(f"it yields {step!r}, and not a step of collsim.step")
        kind, to, sender, source, target, operand = step
        for buffer, offset, size in (source, target, operand):
            if buffer < 0 or offset < 0 or size < 0 or offset + size > sizes[buffer]:
                raise ValueError(f"a region of {kind.name.lower()} is outside its buffer")
        if kind >= Kind.COPY and (source.size != target.size or (kind == Kind.REDUCE and operand.size != target.size)):
            raise ValueError(f"the regions of {kind.name.lower()} differ in size")
        sends = 0 if kind == Kind.WAIT_ALL else sends + (kind == Kind.POST_SEND) - (kind == Kind.WAIT_SEND)
        receives = 0 if kind == Kind.WAIT_ALL else receives + (kind == Kind.POST_RECEIVE) - (kind == Kind.WAIT_RECEIVE)
        if sends < 0 or receives < 0:
            raise ValueError(f"{kind.name.lower()} has nothing to wait for")
        yield tuple(map(operator.index, (kind, to % call.ranks, sender % call.ranks, *source, *target, *operand)))
    if sends or receives:
        raise ValueError("it ends before it has waited for all that it posted")


def algorithm(
    collective: str, name: str | None = None, keeps_order: bool = False
) -> Callable[[Callable[[Call], Iterable[Step]]], Algorithm]:
    """Registers the generator that it decorates, in place of an earlier one of that name. Not while collsim runs.

    keeps_order: it reduces in rank order, so `verify` also tries an operation that does not commute.
    """

    def register(steps: Callable[[Call], Iterable[Step]]) -> Algorithm:
        own: Algorithm = Algorithm(name or steps.__name__, steps)

        def batches(
            rank: int,
            ranks: int,
            root: int,
            nodes: int,
            element: int,
            sent: int,
            received: int,
            total: int,
            starts: list[int],
        ) -> Iterator[list[tuple[int, ...]]]:
            call: Call = Call(
                rank, ranks, root, nodes, element, Region(0, 0, sent), Region(1, 0, received), total, starts
            )
            try:
                numbers: Iterator[tuple[int, ...]] = _checked(steps(call), call)
                while True:
                    yield list(itertools.islice(numbers, _BATCH))
            except Exception as error:
                lines: list[str] = [
                    f", line {frame.lineno}"
                    for frame in traceback.extract_tb(error.__traceback__)
                    if frame.name == steps.__name__
                ]
                where: str = f"the algorithm {own}{''.join(lines[-1:])}, on rank {rank} of {ranks}"
                raise InputError(f"{where}: {type(error).__name__}: {error}") from error

        register_generator(own.name, collective, keeps_order, batches)
        return own

    if not isinstance(collective, str):
        raise TypeError('name the collective, as in @collsim.algorithm("allreduce")')
    return register
