from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause.datasets.download import Source
from hiddencause.errors import InputError
from hiddencause.methods.registry import METHODS
from hiddencause.suite.config.settings import PRESETS, load_settings
from hiddencause.suite.planning.plan import Plan
from hiddencause.suite.planning.study import Series
from hiddencause.suite.wiring import Wiring


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HIDDENCAUSE_DATA", str(tmp_path))
    (tmp_path / "mine.py").write_text("import helper")
    (tmp_path / "helper.py").write_text("")
    return tmp_path


def plan(**config):
    return Plan(load_settings(config))


def mine(**more):
    return {"extra_methods": {"mine": {"python": "mine.py", **more}}}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"presett": "quick"}, "Did you mean 'preset'?"),
        ({"preset": "quik"}, "Did you mean 'quick'?"),
        ({"targets": "regd"}, "Did you mean 'reged'?"),
        ({"methods": "cdhc,gcfi"}, "Did you mean 'gfci'?"),
        ({"method_settings": {"dcdd": {}}}, "Did you mean 'dcd'?"),
        ({"method_settings": {"dcd": {"standardise": ["regd"]}}}, "Did you mean 'reged'?"),
        ({"datasets": {"mian": {"count": 3}}}, "Did you mean 'main'?"),
        (
            {"datasets": {"main": {"row": 3}}},
            "datasets.main: Unknown key 'row'. Did you mean 'rows'",
        ),
        ({"datasets": {"main": {"variables": 5}}}, "need 10 variables"),
        ({"extra_datasets": {"reged": {"generator": "sparse"}}}, "already uses the name"),
        ({"extra_datasets": {"../up": {"generator": "sparse"}}}, "should match pattern"),
        ({"extra_datasets": {"own": {"truth": "mine.py"}}}, "a table and its truth"),
        (mine(timout=3), "Did you mean 'timeout'?"),
        (mine(params=dict.fromkeys("abcd", list(range(10)))), "10,000 points"),
        (mine(memory=4), "in MB"),
        (mine(command=["x"]), "exactly one of"),
        (mine(python="absent.py"), "there is no"),
        (mine(params={"a": [1, 2]}) | {"method_under_test": "mine"}, "mine[a=1], mine[a=2]"),
        ({"extra_methods": {"GES": {"python": "mine.py"}}}, "built-in method's name"),
        ({"extra_methods": {"=1+1": {"python": "mine.py"}}}, "starts with neither"),
        ({"extra_methods": {"mine": {"command": ["true"]}}}, "{output}"),
    ],
)
def test_a_wrong_config_is_told_in_one_line(config, message):
    with pytest.raises(InputError) as refusal:
        plan(**config)
    assert message in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_runs_every_default_method_and_study(preset, monkeypatch):
    monkeypatch.setattr(Source, "fetch_all", lambda source: [])
    default = {name for name in METHODS if not name.startswith("cdt:")}
    # `quick` runs most of them only when asked.
    planned = plan(preset=preset, methods=sorted(default) if preset == "quick" else None)
    folders = set()
    for name, study in planned.studies.items():
        series = [each for part in planned.parts(name) for each in part.series]
        assert series or not study.collections
        folders |= {each.folder.split("/")[-2] for each in series}
    ran = {planned.entries[folder].family for folder in folders}
    assert ran == default


def test_a_grid_joins_the_open_studies_only():
    planned = plan(**mine(params={"a": [1, 2], "b": "1e-3", "c": [[1, 2]]}, memory="2 GB"))
    specs = [entry.spec for entry in planned.studies["reged"].entries[-2:]]
    assert [each.name for each in specs] == ["mine[a=1]", "mine[a=2]"]
    assert specs[1].params == {"a": 2, "b": 0.001, "c": [1, 2]}
    assert specs[1].memory == 2000
    assert "mine" not in {entry.family for entry in planned.studies["ablation"].entries}


def test_scale_shrinks_the_share_of_slow_methods_too_but_no_real_data():
    sweep = {"generator": "sparse", "rows": [50, 60], "count": 30, "fewer": {"dcd": 4, "fci": 0}}
    planned = plan(scale=0.1, extra_datasets={"own": sweep})
    entries = map(planned.resolver.builtin, ("ges", "dcd", "fci"))
    assert [planned.size("own", entry) for entry in entries] == [6, 2, 0]
    assert planned.size("sos") == 4


def test_names_that_differ_get_folders_that_differ():
    names = ["a/b", "a_b", "a b", "A_b", "..", "<b>"]
    entries = plan(extra_methods=dict.fromkeys(names, {"python": "mine.py"})).resolver.extras
    folders = {entry.folder.lower() for entry in entries}
    assert len(folders) == len(names)
    assert not any(set(folder) & set("/.<") for folder in folders)


def test_a_list_sweeps_but_two_numbers_are_a_range():
    sweep = {"generator": "sparse", "rows": [50, 60], "noise": [1, 2], "weights": [[1, 2], [2, 3]]}
    collection = plan(extra_datasets={"own": sweep}).collections["own"]
    assert collection.swept == ["rows", "weights"]
    assert len({collection.dataset(index).name for index in range(8)}) == 8


def test_an_edit_to_an_imported_file_changes_that_methods_jobs_alone(folder):
    def jobs():
        wiring = Wiring(plan(**mine()), [], uses_conda=False)
        return [wiring.method_spec(SimpleNamespace(method=name)) for name in ("mine", "ges")]

    before = jobs()
    (folder / "helper.py").write_text("changed = True")
    assert [old == new for old, new in zip(before, jobs(), strict=True)] == [False, True]


def test_studies_without_their_data_are_left_out():
    planned = plan()
    assert list(planned.left_out) == ["reged", "sos", "real_tables"]
    assert "HIDDENCAUSE_DATA" in planned.left_out["sos"]
    assert "decision_rates" in planned.targets


def test_a_study_goes_on_with_the_collections_that_can_be_had(monkeypatch):
    monkeypatch.setattr("hiddencause.datasets.download.Source._find", find_only_real_tables)
    planned = plan(targets=["real_tables"])
    assert [part.collection.name for part in planned.parts("real_tables")] == ["real_tables"]
    assert list(planned.omissions(planned.wanted)) == [
        "Left gene_networks out of real_tables. No ecoli70.json."
    ]


def find_only_real_tables(source, path):
    if source.subfolder != "real":
        raise InputError(f"No {path.name}.")


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 30), st.integers(1, 9), st.integers(0, 255)), max_size=5))
def test_batches_cover_the_series_and_keep_all_finished_ones(tmp_path_factory, history):
    folder = tmp_path_factory.mktemp("runs")
    for size, batch, finishing in history:
        series = Series.planned(folder, size, batch)
        assert series.cuts[0] == 0 and series.cuts[-2] < size <= series.cuts[-1]
        assert all(start < stop for start, stop in pairwise(series.cuts))
        useful = {file for file in folder.iterdir() if int(file.name.split("-")[0]) < size}
        assert useful <= set(series.files)
        for place, file in enumerate(series.files):
            if finishing >> place % 8 & 1:
                file.touch()
        # A cluster job plans again while others finish.
        assert Series.planned(folder, size, batch) == series


def test_any_built_in_method_that_is_asked_for_meets_the_users_data():
    planned = plan(methods="rcd,ges,cdt:SAM", extra_datasets={"own": {"generator": "example"}})
    assert [entry.family for entry in planned.studies["own"].entries] == ["rcd", "ges", "cdt:SAM"]
