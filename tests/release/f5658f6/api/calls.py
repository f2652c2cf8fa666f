"""Uses each call, argument form and result that docs/python.md showed at this release."""

from pathlib import Path

import numpy

import collsim

FROZEN = {"platform": "platforms/fdr-fat-tree.yaml", "library": Path("libraries/openmpi-4.1.yaml")}

result = collsim.run(collective="allreduce", ranks=32, sizes=[4096, "1MiB"], set={"fabric.link": "EDR"}, **FROZEN)
print(*(row["t_max_us"] for row in result.rows), result.rows[0]["overlap"], "Allreduce" in str(result))
print(*result.to_pandas()[["bytes", "t_low_us", "t_high_us"]].shape, "<html" in result.html)
print("settings" in result.fields, "notes" in result.fields, isinstance(result.notes, list))

ranged = collsim.run(collective="bcast", ranks="4:8", ppn=range(1, 3), sizes=numpy.array([8]), root=None, **FROZEN)
print(*(row["t_max_us"] for row in ranged.rows))
formula = collsim.run(collective="bcast", ranks=8, sizes=8, alpha="1.2us", engine="hockney", format="csv", **FROZEN)
print(str(formula).startswith("collective,"))
explained = collsim.run(collective="bcast", ranks=8, sizes=8, explain=True, output="out.txt", report="out.html")
print("explanations" in explained.fields, Path("out.txt").exists(), Path("out.html").exists())

checked = collsim.validate("imb.txt", Path("pingpong.txt"), ppn_of={"imb.txt": 4}, engine="flow", **FROZEN)
print(len(checked.rows), "verdict" in checked.fields, "findings" in checked.fields)
print(len(collsim.read(["imb.txt", "pingpong.txt"]).rows), collsim.read("imb.txt").html)
print("recommendation" in collsim.sweep("sweep.yaml", output="python-folder").fields)
print(len(collsim.topology(import_="ibnetdiscover.txt").rows))
print(all(callable(getattr(collsim, name)) for name in ("calibrate", "exec", "fit", "list", "tune", "verify")))
print((Path(collsim.PREFIX) / "share/collsim/platforms").is_dir(), issubclass(collsim.InternalError, RuntimeError))

try:
    collsim.validate("pingpong.txt", tolerance=0.0001, engine="flow")
except collsim.CheckFailed as failure:
    print(len(failure.result.rows))
try:
    collsim.locate("pairs.csv", fail_on="fault")
except collsim.CheckFailed:
    print("faulty")
try:
    collsim.run(collective="bcast", ranks=0)
except collsim.InputError as error:
    print(isinstance(error, ValueError), "--ranks" in str(error))
