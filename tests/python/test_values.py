import pickle

import matplotlib
import numpy
import pytest

import collsim

matplotlib.use("agg")
CALL = {"collective": "allreduce", "ranks": 32, "engine": "flow", "algorithm": "ring"}


def test_a_dict_is_the_file_with_that_content(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "base.yaml").write_text("format_version: 2\nfabric: {link: EDR}\nnode: {cores: 8}\n")
    platform = {"based_on": "base.yaml", "node": {"cores": numpy.int64(4)}}
    from_file = collsim.run(platform="base.yaml", set={"node.cores": 4}, sizes=[1024, 4096], **CALL).rows
    assert collsim.run(platform=platform, sizes=numpy.array([1024.0, 4096.0]), **CALL).rows == from_file
    assert collsim.run({"platform": platform, "sizes": [1024, 4096], **CALL}).rows == from_file
    assert [path.name for path in tmp_path.iterdir()] == ["base.yaml"]


def test_a_mistake_in_a_dict_names_its_key_and_no_file():
    with pytest.raises(collsim.InputError, match=r"^the platform.*corse"):
        collsim.run(platform={"node": {"corse": 4}}, **CALL)


def test_a_workload_and_a_sweep_can_be_lists_and_dicts():
    steps = [{"compute": "2ms"}, {"collective": "bcast", "size": 1000, "algorithm": "linear"}]
    study = collsim.sweep(
        {"workload": steps, "ranks": 2, "platform": "ideal", "sweep": {"compute": numpy.array([1, 3])}}
    )
    # The message takes 1 us and 1 ns a byte.
    assert [row["t_max_us"] for row in study.rows] == pytest.approx([2002, 6002])
    assert [bar.get_width() for bar in study.plot().patches] == pytest.approx([2002, 6002])


def test_a_result_can_be_pickled_and_plotted():
    result = collsim.run(**{**CALL, "algorithm": ["ring", "linear"]}, sizes=[1024, 4096])
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.rows, copy.fields, copy.html, repr(copy)) == (result.rows, result.fields, result.html, repr(result))
    lines = {line.get_label(): list(line.get_ydata()) for line in copy.plot().lines}
    assert lines == {
        name: [row["t_max_us"] for row in copy.rows if row["algorithm"] == name] for name in ("ring", "linear")
    }
    assert pickle.loads(pickle.dumps(collsim.CheckFailed("why", result))).result.rows == result.rows
