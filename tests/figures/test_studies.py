"""Every figure, from made-up methods whose scores are known in advance."""

import io
from dataclasses import replace
from importlib import import_module
from itertools import combinations

import pandas as pd
import pytest
from matplotlib.text import Text

from hiddencause.datasets.real_index import TASKS
from hiddencause.datasets.recipes import SIZES, find_recipe
from hiddencause.datasets.synthetic import simulate
from hiddencause.errors import InputError
from hiddencause.methods import registry
from hiddencause.metrics.matching import largest_confounded_set
from hiddencause.metrics.scores import score
from hiddencause.network import Confounder, Edge, Network
from hiddencause.suite.figures import references, tables, theme
from hiddencause.suite.figures.contract import Runs

AWKWARD = r"_my $\method^$"
SMALL = {"variables": 10, "rows": 20, "children": 3}
#: For each target, the settings of its data sets.
STUDIES = {
    "example": [{"generator": "example"}],
    "decision_rates": [SMALL],
    "many_confounders": [SMALL | {"confounders": count} for count in (1, 2)],
    "significance": [SMALL],
    "sos": [SMALL | {"variables": 7}],
    "base_learners": [SMALL],
    "reged": [SMALL],
    "false_alarms": [SMALL | {"confounders": 0}],
    "set_size": [SMALL | {"children": count} for count in (2, 4)],
    "scaling": [SMALL, SMALL | {"variables": 20}],
    "ablation": [SMALL, SMALL | {"confounders": 0}],
    "comparison": [SMALL],
    "generality": [SMALL, SMALL | {"confounders": 0}],
    "summary": [SMALL, SMALL | {"confounders": 0}],
    "tradeoff": [SMALL, SMALL | {"confounders": 0}],
}


def oracle(truth, number):
    return replace(truth, confidence=number)


def blind(truth, number):
    return replace(truth, confounders=())


def broken(truth, number):
    return None


def make_runs(variants, methods, count=3, **options):
    rows, truths, answers = [], {}, {}
    for variant in ({"generator": "sparse"} | each for each in variants):
        sizes = {size: getattr(find_recipe(**variant), size) for size in SIZES}
        for number in range(count):
            dataset = simulate(number=number, **variant)
            truth = truths[dataset.name] = dataset.truth
            for name, method in methods.items():
                answer = method(truth, number)
                if answer:
                    answers[dataset.name, name] = answer
                run = {
                    "dataset": dataset.name,
                    "method": name,
                    "status": "ok" if answer else "timeout",
                    "seconds": 0.002 * len(name) + number / 1000,
                    "collection": "main",
                    "largest_set": largest_confounded_set(answer or Network(())),
                    "confidence": answer and answer.confidence,
                }
                rows.append(run | variant | sizes | score(truth, answer or Network(())))
    return Runs(pd.DataFrame(rows), truths, answers, label="demonstration", **options)


def render(target, runs):
    return import_module(f"hiddencause.suite.figures.studies.{target}").figure(runs)


def drawn_texts(figure):
    """Save the figure, and return the place of each text that is really drawn."""
    boxes, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            boxes[text] = Text.get_window_extent(text, renderer).padded(-1)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.savefig(io.BytesIO(), format="raw")
    return boxes


@pytest.mark.parametrize("target", STUDIES)
def test_labels_are_legible_and_failures_are_shown(target):
    methods = {"cdhc": oracle, "cdhc-paper": blind, AWKWARD: blind, "dcd": broken}
    rendered = render(target, make_runs(STUDIES[target], methods, count=2))
    boxes = drawn_texts(rendered.figure)
    page = rendered.figure.bbox
    assert not [(a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])]
    assert not [text for text, box in boxes.items() if page.count_contains(box.corners()) < 4]
    words = " ".join(text.get_text() for text in boxes)
    assert r"\$\method^\$" in words
    assert "demonstration" in words
    assert any(sign in words for sign in ("2 failed", "4 failed", "2✕", "timeout"))
    assert "Failed runs: dcd" in rendered.caption
    assert len(rendered.numbers)


@pytest.mark.parametrize("target", [name for name in STUDIES if name != "tradeoff"])
def test_a_single_failed_run_still_gives_a_figure(target):
    rendered = render(target, make_runs(STUDIES[target][:1], {"mine": broken}, count=1))
    assert drawn_texts(rendered.figure)
    assert "mine 1 (timeout)" in rendered.caption


def test_real_tables_are_legible_and_a_mean_needs_every_task():
    methods = {"cdhc": oracle, AWKWARD: blind, "dcd": broken}
    confounded = make_runs([SMALL], methods, count=1).scores
    null = make_runs([SMALL | {"confounders": 0}], methods, count=1).scores
    real = [
        (null if task.truth == "none" else confounded).assign(dataset=name, recovery=0.5)
        for name, task in TASKS.items()
    ]
    real[0] = real[0].query("method != 'cdhc'")
    genes = [confounded.assign(dataset=f"ecoli70-cspG-{n}", f1_conf=n) for n in (0, 1)]
    scores = pd.concat(
        [
            pd.concat(real).assign(collection="real_tables"),
            pd.concat(genes).assign(collection="gene_networks"),
        ],
        ignore_index=True,
    )
    rendered = render("real_tables", Runs(scores))
    boxes = drawn_texts(rendered.figure)
    level = [text for text in boxes if not text.get_rotation()]
    assert not [(a, b) for a, b in combinations(level, 2) if boxes[a].overlaps(boxes[b])]
    assert all(rendered.figure.bbox.count_contains(box.corners()) == 4 for box in boxes.values())
    assert "Bollen 1989" in set(rendered.table["Source"])
    means = rendered.numbers.query("task == 'mean' and method == 'cdhc'")
    assert dict(zip(means["truth"], means["mean"], strict=True)) == {
        "recorded": 0.5,
        "none": 0,
        "genes": 0.5,
    }


def test_unlike_tables_are_never_averaged():
    runs = make_runs([SMALL, SMALL | {"variables": 12}], {"cdhc": oracle})
    numbers = render("decision_rates", runs).numbers
    assert numbers.groupby("variables")["datasets"].max().to_dict() == {10: 3, 12: 3}


def test_the_papers_figures_are_marked():
    runs = make_runs(STUDIES["many_confounders"], {"cdhc": oracle, "ges": blind})
    numbers = render("many_confounders", runs).numbers.set_index(["method", "confounders"])
    assert numbers.loc[[("cdhc", 2), ("ges", 2), ("CDHC", 2)], "mean"].tolist() == [1, 0, 0.38]
    assert "not strictly comparable" in numbers.loc[("CDHC", 2), "source"]


def test_false_alarms_count_finished_runs_only():
    def erratic(truth, number):
        alarm = simulate("sparse", 0, **SMALL).truth
        return [truth, alarm, None][number]

    numbers = render("false_alarms", make_runs(STUDIES["false_alarms"], {"m": erratic})).numbers
    assert numbers.loc[0, ["mean", "datasets", "failed"]].tolist() == [0.5, 3, 1]


@pytest.mark.parametrize(("tested", "outcome"), [("cdhc", "better"), ("ges", "worse")])
def test_significance_spares_cdhc_only_its_own_variants(tested, outcome):
    methods = {"cdhc": oracle, "cdhc-paper": oracle, "ges": blind}
    runs = make_runs([SMALL], methods, count=12, method_under_test=tested)
    numbers = render("significance", runs).numbers
    assert numbers.loc[numbers["rope"] == 0.05, outcome].min() > 0.99


def test_reged_compares_methods_on_the_same_tasks():
    runs = make_runs([SMALL], {"cdhc": oracle, "dcd": blind})
    numbers = render("reged", replace(runs, scores=runs.scores.iloc[:-1])).numbers
    counts = numbers.groupby(["subset", "method"])["datasets"].max()
    assert counts["all 3 tasks"].to_dict() == {"cdhc": 3} | dict.fromkeys(references.STYLES, 3)
    assert counts.drop("all 3 tasks").tolist() == [2, 2, 2, 2]


def test_ablation_pairs_each_step_with_the_one_before():
    first, last = registry.ABLATION[0], registry.ABLATION[-1]
    numbers = render("ablation", make_runs([SMALL], {last: oracle, first: blind})).numbers
    assert numbers.set_index(["method", "metric"]).loc[(last, "f1_conf"), "gain"] == 1


def test_ablation_shows_false_alarms_beside_the_accuracy_on_the_same_generator():
    def alarmist(truth, number):
        return replace(truth, confounders=(Confounder(truth.variables[:3]),))

    first, last = registry.ABLATION[0], registry.ABLATION[-1]
    variants = [*STUDIES["ablation"], SMALL | {"generator": "hubs"}]
    numbers = render("ablation", make_runs(variants, {last: oracle, first: alarmist})).numbers
    alarms = numbers[numbers["metric"] == "false_alarm"].set_index(["generator", "method"])
    assert alarms["mean"].to_dict() == {("sparse", first): 1, ("sparse", last): 0}
    assert alarms.loc[("sparse", last), "gain"] == -1
    assert set(numbers["datasets"]) == {3}


@pytest.mark.parametrize(
    ("setting", "values"), [("degree", [0.1, 3]), ("mechanism", ["linear", "tanh"])]
)
def test_a_users_sweep(setting, values):
    variants = [SMALL | {setting: value} for value in values]
    runs = make_runs(variants, {"cdhc": oracle}, swept=("generator", setting))
    rendered = render("comparison", runs)
    assert sorted(set(rendered.numbers[setting])) == values
    assert set(map(str, values)) <= {text.get_text() for text in drawn_texts(rendered.figure)}


def test_a_point_with_failed_runs_is_hollow():
    ax = render("set_size", make_runs(STUDIES["set_size"], {"dcd": broken})).figure.axes[1]
    top = max(ax.lines, key=lambda line: line.get_zorder())
    assert (top.get_markerfacecolor(), list(top.get_xdata())) == ("white", [2, 4])


def test_false_alarms_need_null_data():
    with pytest.raises(InputError, match="without confounders"):
        render("false_alarms", make_runs([SMALL], {"cdhc": oracle}))


def test_each_method_has_a_colour_of_its_own():
    names = [name for name, method in registry.METHODS.items() if not method.extra]
    names += ["mine", "yours", AWKWARD]
    styles = theme.styles(names)
    assert len({style.color for style in styles.values()}) == len(names)
    assert styles["mine"] == theme.styles(["mine", "gfci"])["mine"]


def test_the_method_under_test_has_the_highlight_colour():
    with theme.looking(theme.Look(method_under_test="mine")):
        colors = {name: each.color for name, each in theme.styles(["cdhc", "mine"]).items()}
    assert colors["mine"] == theme.HIGHLIGHT != colors["cdhc"]


def test_the_tradeoff_counts_a_lone_pair_as_only_one_kind_of_alarm():
    def pair(truth, number):
        return replace(truth, edges=(Edge(*truth.variables[:2], "<->"),), confounders=())

    runs = make_runs(STUDIES["tradeoff"], {"m[t=0]": pair, "m[t=1]": oracle})
    rendered = render("tradeoff", runs)
    means = rendered.numbers.set_index(["method", "metric"])["mean"]
    assert means["m[t=0]"][["false_alarm", "false_alarm_3"]].tolist() == [1, 0]
    assert means["m[t=1]"][["false_alarm", "f1_conf"]].tolist() == [0, 1]
    curves = [list(line.get_xdata()) for line in rendered.figure.axes[1].lines]
    assert [0, 1] in curves


def test_one_cause_of_everything_has_its_closed_form():
    runs = make_runs([SMALL], {"cdhc": oracle}, count=1)
    levels = references.reference_scores(runs.scores, runs.truths).set_index("method")
    assert levels.loc[references.ONE_CAUSE, "f1_conf"] == pytest.approx(2 * 3 / (3 + 10))


def test_a_picture_fits_the_page_and_its_table_has_the_rest():
    variants = [SMALL | {"generator": name} for name in ("dense", "hubs", "sparse", "curved")]
    variants += [each | {"variables": 8} for each in variants]
    runs = make_runs(variants, {"cdhc": oracle, "ges": blind}, count=1, shown_methods=["cdhc"])
    with theme.looking(theme.Look(width=5)):
        rendered = render("decision_rates", runs)
    width, height = rendered.figure.get_size_inches()
    assert width == 5 and height <= theme.PAGE_HEIGHT
    assert len(rendered.table) == 16 and "also has the methods ges" in rendered.caption


def test_two_tables_give_an_error_band():
    def erratic(truth, number):
        return replace(truth if number else blind(truth, number), confidence=number)

    ax = render("decision_rates", make_runs([SMALL], {"m": erratic}, count=2)).figure.axes[2]
    (band,) = ax.collections[0].get_paths()
    assert band.get_extents().bounds == pytest.approx((0.51, 0, 0.49, 1))


def test_a_sweeps_legend_counts_the_tables_of_one_point():
    figure = render("scaling", make_runs(STUDIES["scaling"], {"cdhc": oracle})).figure
    assert figure.axes[-1].get_legend().get_texts()[0].get_text() == "cdhc (n = 3)"


def test_a_slow_rival_does_not_shrink_the_test_of_significance():
    runs = make_runs([SMALL], {"cdhc": oracle, "ges": blind, "dcd": blind}, count=4)
    spared = (runs.scores["method"] == "dcd") & (runs.scores.index > 2)
    rendered = render("significance", replace(runs, scores=runs.scores[~spared]))
    assert set(rendered.numbers["datasets"]) == {4}
    assert rendered.table.set_index("Method").loc["dcd", "Tables"] == 1


def test_a_name_stays_text_in_latex():
    latex = tables.to_latex(pd.DataFrame({"Method": [r"[a]_\input{x}&"], "F1": ["−1 ± 2"]}))
    assert r"{[}a]\_\textbackslash{}input\{x\}\& & $-$1 $\pm$ 2 \\" in latex


def test_a_wide_table_continues_below_and_loses_no_cell():
    cells = {f"m{number}": [f"0.{number} ± 0.01"] for number in range(10, 22)}
    latex = tables.to_latex(pd.DataFrame({"Data": ["sparse"], "Method": ["a--b"], **cells}))
    parts = latex.split(r"\begin{tabular}")[1:]
    assert len(parts) == 2 and all("sparse" in part and "a-{}-b &" in part for part in parts)
    assert all(latex.count(f"0.{number} ") == 1 for number in range(10, 22))
