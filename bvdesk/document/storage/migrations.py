"""From each released version of the .bvd file to the next. Only here is anything known of the older ones."""

from collections.abc import Callable
from typing import Any, Protocol

from bvdesk.core.samples import Array
from bvdesk.prose.parsing import escape, escape_line

Json = dict[str, Any]
Put = Callable[[Array], str]  # stores an array, and returns the name by which it can be read

VERSION = 4

_V1_MEASURES = (
    *("bias2", "variance", "total", "training_size", "all_data_error"),
    *("sampling_variance", "optimisation_variance", "noise", "risk", "train_error", "error_rate"),
)
_V1_POINTWISE = ("bias2", "variance", "noise", "sampling_variance", "optimisation_variance")
_V1_RAISED = "failed, and are left out ("
_V1_WARNED = "gave a warning: "
_V1_TROUBLES = {"diverged or gave no number, and are left out": "diverged", "did not converge": "not_converged"}


class Get(Protocol):
    """Reads an array of the file. One that may stay `packed` has only its `shape`, until `np.asarray` unpacks it."""

    def __call__(self, name: str, /, packed: bool = False) -> Array: ...


def migrated(index: Json, get: Get, put: Put) -> Json:
    """Convert an index of any version up to VERSION into what VERSION would have written."""
    while index["version"] != VERSION:
        index = _MIGRATIONS[index["version"]](index, get, put)
    return index


def version_1_to_2(old: Json, get: Get, put: Put) -> Json:
    """Version 1 held one result. It becomes the only scene, whose view is where its study opens."""
    settings = old["study"]
    all_series = settings.get("series", [settings])
    tables: list[Json] = []
    table_numbers: list[int | None] = []
    for number, series in enumerate(all_series):
        if str(series["dataset"]["kind"]).lower() != "table":
            table_numbers.append(None)
            continue
        table = _v1_table(old["tables"][number], get)  # listed again for each series that shared it
        if table not in tables:
            tables.append(table)
        table_numbers.append(tables.index(table))

    study = {"settings": settings, "tables": table_numbers, "proposed": [False] * len(all_series)}
    complete = old["replicates"] == settings.get("replicates")
    one_dataset = all(series["dataset"] == all_series[0]["dataset"] for series in all_series)
    return {
        "format": old["format"],
        "version": 2,
        "current": 0,
        "scenes": [{"study": study, "result": 0, "view": None, "text": "", "one_dataset": one_dataset}],
        "results": [{"study": study, "complete": complete, "content": _v1_result(old, get, put)}],
        "tables": tables,
        "routes": old.get("routes", {}),
    }


def version_2_to_3(old: Json, get: Get, put: Put) -> Json:
    """Version 2 had every table's rows, and no signatures. In an autosave, a table that came from no .bvd is the user's own."""

    def study(entry: Json) -> Json:
        count = len(entry["tables"])
        if "sources" in entry:
            return entry | {"received": [entry["sources"]["result_file"] is not None] * count}
        return entry | {"signatures": [["", ""]] * count}

    def scene(entry: Json) -> Json:
        return entry | {"study": study(entry["study"]), "remembered": list(map(scene, entry.get("remembered", ())))}

    results = [entry | {"study": study(entry["study"]), "row_findings": None} for entry in old["results"]]
    new = old | {"version": 3, "scenes": list(map(scene, old["scenes"])), "results": results}
    if window := old.get("window"):  # it had the seconds of the scene in view alone
        seconds = [window.get("seconds", 0) if number == old["current"] else 0 for number in range(len(old["scenes"]))]
        new["window"] = window | {"seconds": seconds}
    return new


def version_3_to_4(old: Json, get: Get, put: Put) -> Json:
    """Version 3 had plain words, which are escaped so that none of them is markup.

    Its scenes showed charts or a drawing, and it told twin series apart by numbers.
    """

    def script(entry: Json) -> Json:
        lines = {key: escape_line(entry[key]) for key in ("title", "task", "question") if key in entry}
        return entry | lines | {"choices": list(map(escape_line, entry.get("choices", ())))}

    def scene(entry: Json) -> Json:
        words = {"text": escape(entry["text"]), "script": script(entry.get("script", {}))}
        remembered = list(map(scene, entry.get("remembered", ())))
        return entry | words | {"view": _v3_view(entry), "picture": None, "words_only": False, "remembered": remembered}

    return old | {"version": 4, "has_numbered_names": True, "scenes": list(map(scene, old["scenes"]))}


def _v3_view(scene: Json) -> Json | None:
    """Version 3 drew heat maps in colour whatever the palette, and outside the overview also tables and painted planes."""
    view = scene["view"]
    if not view:
        return view
    layout = view.get("layout", "overview")
    settings = scene["study"]["settings"]
    has_own_colours = any(each["dataset"]["kind"] in ("plane", "table") for each in settings.get("series", [settings]))
    was_in_colour = layout == "heat-map" or (layout != "overview" and has_own_colours)
    return view | {"palette": "classes" if was_in_colour else view.get("palette", "gray")}


def _v1_result(index: Json, get: Get, put: Put) -> Json:
    """Version 1 held each step as four flat tables: numbers, arrays, flags and facts."""
    series = [[_v1_step(step, index["replicates"], get, put) for step in steps] for steps in index["series"]]
    return {
        "bvdesk": index["bvdesk"],
        "replicates": index["replicates"],
        "mixed_cpus": [],
        "series": series,
        "trials": None,
    }


def _v1_table(old: Json, get: Get) -> Json:
    """Version 1 held sentences in place of decisions, and split only at random or by groups."""
    notes = [{"kind": "note", "column": "", "value": note, "count": 0, "rows": []} for note in old["notes"]]
    groups = get(old["arrays"]["groups"])
    split = "groups" if groups.max() + 1 < len(groups) else "random"
    return old | {"decisions": notes, "labels": [], "split": split, "folds": [], "weights": None}


def _v1_step(old: Json, replicates: int, get: Get, put: Put) -> Json:
    numbers = old["numbers"]
    arrays = old["arrays"]
    facts = old.get("facts", {})

    def renamed(**old_names: str) -> Json:
        return {key: arrays[name] for key, name in old_names.items() if name in arrays}

    def estimate(name: str) -> Json:
        return {"value": numbers[name]} | ({"se": numbers[name + "_se"]} if name + "_se" in numbers else {})

    step: Json = {
        "measures": {name: estimate(name) for name in _V1_MEASURES if name in numbers},
        "pointwise": {name: arrays[name] for name in _V1_POINTWISE if name in arrays},
        "geometry": renamed(extent="extent", shape="shape", boundary="boundary", x="x", numbers="rows")
        | renamed(images="images", clean="clean", labels="labels"),
        "fits": facts.get("fits", replicates),
        "failed": numbers.get("failed", 0),
        "unsettled": "unsettled" in numbers,
        "problems": [_v1_problem(flag) | {"count": count} for flag, count in old["flags"].items()],
        "best": None,
        "choices": None,
    }
    if setting := _setting_after("best_", numbers):
        step["best"] = {"setting": setting, "value": numbers["best_" + setting]}
    if "choices" in arrays:
        values, counts = get(arrays["choices"])
        step["choices"] = {"setting": _setting_after("chosen_", numbers), "values": put(values), "counts": put(counts)}
    if "learning" not in arrays:
        kept = renamed(values="fits", inputs="inputs", targets="targets", unit_lines="lines")
        return step | {"against_truth": renamed(truth="truth", mean_fit="mean", votes="votes") | {"kept": kept}}
    if "confusion" in arrays:
        predictions = renamed(share_right="mean", confusion="confusion")
    else:
        predictions = renamed(mean_prediction="mean")
    curve = list(map(_v1_learning_point, get(arrays["learning"]).tolist()))
    detail = renamed(observed="truth") | predictions
    detail |= {"learning_curve": curve, "comparison": _v1_comparison(facts), "all_rows": None}
    return step | {"on_held_out_rows": detail}


def _setting_after(prefix: str, numbers: Json) -> str:
    return next((name.removeprefix(prefix) for name in numbers if name.startswith(prefix)), "")


def _v1_problem(flag: str) -> Json:
    """Version 1 held the words alone."""
    if flag in _V1_TROUBLES:
        return {"trouble": _V1_TROUBLES[flag], "detail": ""}
    if flag.startswith(_V1_RAISED):
        return {"trouble": "raised", "detail": flag.removeprefix(_V1_RAISED).removesuffix(")")}
    if flag.startswith(_V1_WARNED):
        return {"trouble": "warned", "detail": flag.removeprefix(_V1_WARNED)}
    return {"trouble": "flagged", "detail": flag}


def _v1_learning_point(row: list[float]) -> Json:
    size, *terms = row
    pairs = zip(("bias2", "variance", "total"), terms[::2], terms[1::2], strict=True)
    return {"size": size} | {name: {"value": value, "se": se} for name, value, se in pairs}


def _v1_comparison(facts: Json) -> Json:
    same = {key: facts.get(key) for key in ("signal", "floor", "floor_model", "excess_se", "gap_se", "all_data_size")}
    return same | {"constant_error": facts.get("constant"), "lowest_error": facts.get("lowest_total")}


_MIGRATIONS: dict[int, Callable[[Json, Get, Put], Json]] = {1: version_1_to_2, 2: version_2_to_3, 3: version_3_to_4}
