"""A diagnosis' remedies as JSON. A model that was given in Python is never stored, nor is any made of it."""

import math

from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Domain
from bvdesk.diagnosis.records import Remedy, Trials
from bvdesk.document.storage.migrations import Json
from bvdesk.engine.study.study import Study
from bvdesk.learners import Learner, build_learner


def encode_trials(trials: Trials) -> Json:
    return {
        "series": trials.series,
        "index": trials.index,
        "remedies": list(map(encode_remedy, trials.remedies)),
        "out_of_time": trials.out_of_time,
        "failed": trials.failed,
        "out_of_fits": trials.out_of_fits,
    }


def encode_remedy(remedy: Remedy) -> Json:
    return {
        "name": remedy.name,
        "error": remedy.error,
        "gain": remedy.gain,
        "gain_se": remedy.gain_se,
        "advised": remedy.advised,
        "score": remedy.score if math.isfinite(remedy.score) else None,
        "learner": remedy.learner.mapping() if remedy.learner and remedy.runs_in_a_study else None,
    }


def decode_trials(entry: Json, study: Study) -> Trials:
    series = int(entry["series"])
    index = int(entry["index"])
    if min(series, index) < 0:
        raise ValueError("its remedies are of no model")
    domain = study.series[series].cases[index].dataset.domain
    remedies = tuple(_decode_remedy(remedy, domain) for remedy in entry["remedies"])
    return Trials(
        series,
        index,
        remedies,
        out_of_time=tuple(map(str, entry["out_of_time"])),
        failed=tuple(map(str, entry["failed"])),
        out_of_fits=tuple(map(str, entry.get("out_of_fits", ()))),
    )


def _decode_remedy(entry: Json, domain: Domain) -> Remedy:
    error, gain, gain_se = (float(entry[key]) for key in ("error", "gain", "gain_se"))
    if not math.isfinite(100 * (abs(error) + abs(gain) + abs(gain_se))):  # they are shown as percentages
        raise ValueError("a remedy's numbers are not finite")
    learner = _decode_learner(entry["learner"], domain)
    score = math.nan if entry.get("score") is None else float(entry["score"])
    return Remedy(str(entry["name"]), error, gain, gain_se, bool(entry["advised"]), learner, score)


def _decode_learner(settings: Json | None, domain: Domain) -> Learner | None:
    try:
        return None if settings is None else build_learner(settings, domain)
    except SettingError:  # a plug-in's, which is absent
        return None
