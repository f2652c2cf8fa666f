"""Writes a ring allreduce, checks it on real data, and races it against the library's choice."""

from collections.abc import Iterator

import collsim
from collsim import step


@collsim.algorithm("allreduce", name="my-ring")
def my_ring(call: collsim.Call) -> Iterator[step.Step]:
    me, sums = call.rank, call.output
    yield step.copy(call.input, sums)
    for turn in range(call.ranks - 1):
        mine = call.block(sums, me - turn - 1)
        theirs = call.scratch(0, mine.size)
        yield step.exchange(call.block(sums, me - turn), me + 1, theirs, me - 1)
        yield step.reduce(theirs, mine, mine)
    for turn in range(call.ranks - 1):
        yield step.exchange(call.block(sums, me + 1 - turn), me + 1, call.block(sums, me - turn), me - 1)


print(collsim.verify(algorithm=my_ring))
print(collsim.run(collective="allreduce", algorithm=[my_ring, "auto"], ranks=64, sizes=["4KiB", "16MiB"]))
