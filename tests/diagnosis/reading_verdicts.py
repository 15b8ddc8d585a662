"""A reader of verdicts. It reads the numbers back from the text, and checks each claim against the diagnosis by itself.

Every sentence that holds a digit must be one that it can check, so a new sentence needs a new check here.
"""

import math
import re

from bvdesk.learners.builtin.reference.recipes import MODEL_NAMES

NUMBER = r"−?\d[\d,]*(?:\.\d+)?(?:%| million| billion| trillion| × 10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)?"
UNITS = {"%": 0.01, " million": 1e6, " billion": 1e9, " trillion": 1e12}
BETTER = ("far better", "better", "slightly better")
STANDING = "(far better|better|slightly better|not clearly better|no better|worse|far worse)"
BASELINES = {"a constant guess", "repeating the last known value"}
MAX_WORDS = 45  # of a sentence
SELF_TUNED = " (bvdesk's self-tuned version)"
DOUBTS_SIGNAL = "No signal|nearly all rows are of one class|constant guess may be luck|no sign of a signal"
DOUBTS_SIGNAL_IN_LOSS = f"{DOUBTS_SIGNAL}|shows a signal, but"


def read(text):
    """Return a written number, and half a unit of its last digit."""
    sign, digits, unit = re.fullmatch(r"(−?)([\d,.]+)(.*)", text).groups()
    power = unit.removeprefix(" × 10").translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"))
    scale = 10.0 ** int(power) if "×" in unit else UNITS.get(unit, 1)
    digits = digits.replace(",", "")
    if "." in digits:
        last_place = 10.0 ** -len(digits.split(".")[1])
    else:
        last_place = 10.0 ** min(len(digits) - len(digits.rstrip("0")), max(len(digits) - 2, 0))
    return float(digits) * scale * (-1 if sign else 1), last_place * scale / 2


def assert_written(text, value):
    written, tolerance = read(text)
    assert abs(written - value) <= 1.001 * tolerance and (written or not value), (text, value)


class Reader:
    def __init__(self, diagnosis, text):
        self.d = diagnosis
        names = (
            {*(remedy.name for remedy in diagnosis.remedies), *diagnosis.untried, diagnosis.floor_model}
            - BASELINES
            - {""}
        )
        self.names = {f"<{'n' * number}>": name for number, name in enumerate(sorted(names, key=len, reverse=True), 1)}
        self.text = text
        for mark, name in sorted([*self.names.items(), ("MODEL", diagnosis.model)], key=lambda pair: -len(pair[1])):
            self.text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", mark, self.text)
        for check in diagnosis.checks:
            self.text = self.text.replace(check.text, f"WARNING {check.code}.")
        self.text = re.sub(r'"[^"]*"', '"name"', self.text).replace("F1", "F-one")
        self.unchecked = re.sub(r"its \d+ targets", "its targets", self.text)
        self.unchecked = re.sub(r"\d+% quantile(?! of)", "quantile", self.unchecked).replace(SELF_TUNED, "")
        self.unchecked = self.unchecked.replace(f"{diagnosis.options.quantile:.0%} quantile", "quantile")

    def find(self, pattern):
        """Return the parts of a claim, if it is made, and count it as checked. # stands for a number, and … for words."""
        match = re.search(pattern.replace("#", f"({NUMBER})").replace("…", r"[^\d−]+"), self.unchecked)
        if match:
            self.unchecked = self.unchecked.replace(match[0], " ", 1)
        return match.groups() if match else None

    def in_units(self, error):
        """The error in the target's units, where the loss has such."""
        loss = self.d.loss.name
        return math.sqrt(error) if loss == "squared" else math.exp(math.sqrt(error)) if loss == "squared-log" else error

    def as_shown(self, value):
        """A value of the metric that decides, as its reader knows it."""
        if self.d.score:
            return -value if self.d.score.name.startswith("neg_") else value
        return self.in_units(value)

    def check(self):
        self.check_style()
        if math.isnan(self.d.error):
            assert self.text.startswith("There is no verdict on MODEL: its fits failed.")
            return
        for step in (self.check_other_splits, self.check_headline, self.check_caveat, self.check_advice):
            step()
        for step in (self.check_warnings, self.check_remedy_against_baseline, self.check_references):
            step()
        for step in (self.check_forecast, self.check_finding, self.check_parts, self.check_floor):
            step()
        assert not re.search(r"\d", self.unchecked), f"Nothing checks a number in: {self.unchecked}"

    def check_style(self):
        assert not re.search(r"\de[+−-]?\d|\b(nan|inf|none|unknown|None)\b(?! of)|  |\.\.|[{}]", self.text), self.text
        counts = {f"{self.d.rows:,}", f"{self.d.comparison.all_data_size:,.0f}"}
        for number in set(re.findall(NUMBER, self.text)) - counts:
            assert len(re.sub(r"\D", "", number.split(" ")[0], flags=re.ASCII).strip("0")) <= 5, number
        sentences = re.split(r"(?<=\.) (?=[A-Z]|bvdesk)", self.text)
        assert max(len(re.sub(NUMBER, "#", sentence).split()) for sentence in sentences) <= MAX_WORDS
        if any(check.code == "leak" for check in self.d.checks):
            assert "WARNING leak." in sentences[:5]
            assert self.text.find("WARNING leak") < (self.text + "Try ").find("Try ")

        assert not re.search(r'\ba (new|known) "', self.text)  # a column's name may be a plural

    def check_other_splits(self):
        d = self.d
        has_groups_and_time = d.split == "time" and d.table.frame.group_column
        if has_groups_and_time:
            assert re.search(r'On later rows of new ("name" )?groups', self.text)
        if not d.other_splits:
            return
        (listed,) = self.find(r"It matters which rows you will predict(?:: the [\w ]+? is (.*?))?\.(?!\d)")
        ways = sorted(
            [(d.error, d.split), *((other.error, other.name) for other in d.other_splits)], key=lambda way: -way[0]
        )
        figures = re.findall(rf"({NUMBER}) on (\D+?)(?:, | and |$)", listed or "")
        signs = {"random": "new rows|known groups", "groups": "new", "time": "later rows", "given": "you held out"}
        in_headline = [] if ways[0][0] == d.error else [0]
        if not (d.score or (math.isfinite(d.error_rate) and not d.loss.is_error_rate)):
            in_headline.append(ways.index((d.error, d.split)))
        others = [way for place, way in enumerate(ways) if place not in in_headline]
        for (number, rows), (error, kind) in zip(figures, others, strict=True):
            assert_written(number, self.in_units(error))
            assert re.search(signs[kind], rows)
            if has_groups_and_time:
                assert ("known" in rows) == (kind != "groups" and error != d.error)
            else:
                assert "known" not in rows or kind == "random"
        assert len({rows for _, rows in figures}) == len(figures)
        if ways[0][0] > d.error:
            assert "The other figures are for" in self.text
            rows, number = self.find(r"^On (…), MODEL …#[^.]*\.")
            assert re.search(signs[ways[0][1]], rows) and ("groups" in rows or not has_groups_and_time)
            assert_written(number, self.in_units(ways[0][0]))

    def check_headline(self):
        d = self.d
        if d.finding == "exact":
            assert self.find(r"^ *On … makes no error\.") is not None and d.error <= 1e-9 * d.comparison.constant_error
            return
        (wording, number) = self.find(r"^ *On …?, (?:MODEL|it) (…)#")
        self.leads_with_rate = "is wrong" in wording and not d.loss.is_error_rate
        if d.score:
            self.value, baseline, gain = (
                self.as_shown(d.score.value),
                self.as_shown(d.score.baseline),
                d.score.value - d.score.baseline,
            )
            se = d.score.baseline_se
            assert (f'{number} for the class "name"' in self.text) == bool(d.score.positive)
            assert f"({'lower' if d.score.name.startswith('neg_') else 'higher'} is better)" in self.text
        elif self.leads_with_rate:
            self.value, baseline = d.error_rate, d.comparison.constant_error_rate
            if d.baseline_is_last_value:
                baseline = d.comparison.last_value_error_rate
            gain, se = baseline - self.value, d.all_rows.error_rate.se
        else:
            self.value, baseline, gain = self.in_units(d.error), self.in_units(d.baseline), d.baseline - d.error
            se = self.loss_se
        assert_written(number, self.value)

        comparison = self.find(rf"That is {STANDING} than (…?), which …#")
        assert (comparison is None) == math.isnan(baseline)
        if comparison:
            standing, opponent, written = comparison
            assert_written(written, baseline)
            assert ("last known" in opponent) == (d.baseline_is_last_value and not d.score)
            assert ("best constant" in opponent) == bool(d.score)
            if "commonest class" in opponent:
                assert ("of the earlier rows" in opponent) == (d.split == "time")
                assert baseline <= 1 - 1 / len(d.table.frame.classes) or opponent.endswith(" rows")
            self.check_standing(standing, opponent, gain, se, number == written, by_score=bool(d.score))
        assert ("last known value" if d.table.frame.classes else "last known class") not in self.text
        self.check_second_opinion()

    @property
    def loss_se(self):
        return self.d.error_se if math.isnan(self.d.comparison.baseline_se) else self.d.comparison.baseline_se

    def check_standing(self, standing, opponent, gain, se, look_equal, by_score=False):
        doubts_signal = re.search(DOUBTS_SIGNAL if by_score else DOUBTS_SIGNAL_IN_LOSS, self.text)
        doubts_signal = doubts_signal and "last known" not in opponent
        if standing in BETTER:
            assert gain > 2 * se and not doubts_signal and not look_equal
        elif standing == "not clearly better":
            assert gain > 0 and (gain <= 2 * se or doubts_signal)
        elif standing == "no better":
            assert look_equal or -2 * se <= gain <= 0
        else:
            assert gain < 0 and not look_equal

    def check_second_opinion(self):
        d = self.d
        if found := self.find(rf"probabilities are {STANDING} than (…): an? …# against #"):
            standing, opponent, error, baseline = found
            assert_written(error, d.error)
            assert_written(baseline, d.baseline)
            self.check_standing(standing, opponent, d.baseline - d.error, self.loss_se, error == baseline)
        elif found := self.find(r"probabilities have an? (?!AUC)…#"):
            assert_written(found[0], d.error)
        if found := self.find(rf"(?:But|And) by its …#, it is {STANDING} than repeating …#"):
            assert_written(found[0], self.in_units(d.error))
            assert_written(found[2], self.in_units(d.baseline))
            self.check_standing(found[1], "last known", d.baseline - d.error, self.loss_se, found[0] == found[2])
        if found := self.find(rf"(?:But|And) it is {STANDING} than …#"):
            assert_written(found[1], self.in_units(d.comparison.constant_error))
            assert found[0] not in BETTER
        if d.error > 1.3 * min(d.baseline, d.comparison.constant_error) and not (d.score or self.leads_with_rate):
            assert "worse than" in self.text or (d.loss.name == "squared-log" and "no better than" in self.text)

    def check_caveat(self):
        d = self.d
        if found := self.find(r"is probably # to #"):
            (low, low_tolerance), (high, high_tolerance) = map(read, found)
            assert low - low_tolerance <= self.value <= high + high_tolerance and low < high
        if found := self.find(r"may be as (high|low) as #"):
            end, tolerance = read(found[1])
            assert (end - self.value) * (1 if found[0] == "high" else -1) > -tolerance
            assert (found[0] == "low") == bool(d.score and not d.score.name.startswith("neg_"))
        while found := self.find(r"[Tt]rained on (all )?#(?: of the #)? rows"):
            assert read(found[1])[0] == (
                d.rows if found[0] else round(d.score.size if d.score else d.comparison.all_data_size)
            )
        if found := self.find(r"an AUC of # \(0.5 is chance\)"):
            assert_written(found[0], d.auc)
        if found := self.find(r"its R² is #"):
            assert_written(found[0], 1 - d.error / d.comparison.constant_error)
        assert bool(found) == (d.metric == "r2" and not d.score and d.finding != "exact")
        self.find(r"best of the \d+ models")
        self.find(r"notes name \d+ more")

    def check_advice(self):
        d = self.d
        advised = [remedy for remedy in d.remedies if remedy.advised]
        found = self.find(r"Try (<n+>)\. It (lowered|raised) the … from # to #")
        assert bool(found) == bool(advised)
        if found:
            name, verb, before, after = found
            best = advised[0]
            assert self.names[name] == best.name
            assert_written(before, self.as_shown(d.score.value if d.score else d.error))
            assert_written(after, self.as_shown(best.score if d.score else best.error))
            assert (read(after)[0] - read(before)[0]) * (1 if verb == "raised" else -1) > 0
            assert not re.search("No remedy|clearly improve|Look for inputs", self.text)
            if gain := self.find(r"(?:which removes|which is|or by) # ± #"):
                assert_written(gain[0], best.gain)
                assert_written(gain[1], max(best.gain_se, 0.01))
        if "No model beat repeating" in self.text:
            assert d.baseline <= min(d.error, d.floor, *(remedy.error for remedy in d.remedies))
        if found := self.find(r"None of the # remedies"):
            assert int(found[0]) == len(d.remedies)
        if found := self.find(r"With (<n+>) it was #, but that may be luck"):
            closest = max(d.remedies, key=lambda remedy: remedy.gain)
            assert self.names[found[0]] == closest.name and closest.gain > 0
            assert_written(found[1], self.as_shown(closest.score if d.score else closest.error))
        if found := self.find(r"within # fits"):
            assert read(found[0])[0] == d.table.max_fits
        trials = d.trials
        for names in (trials.out_of_time, trials.out_of_fits, trials.failed) if trials else ():
            assert len(names) < 2 or self.find(rf": {len(names)} remedies\.") is not None
        if found := self.find(r"far more rows than these #"):
            assert read(found[0])[0] == d.rows

    def check_remedy_against_baseline(self):
        d = self.d
        found = self.find(r"But that is (still worse than|only about as good as|not clearly better than) … \(#\)")
        best = d.trials and d.trials.winner
        if not best:
            assert not found
            return
        baseline = d.score.baseline if d.score else min(d.baseline, d.comparison.constant_error)
        lead = best.score - baseline if d.score else baseline - best.error
        doubts_signal = re.search(DOUBTS_SIGNAL.removesuffix("|no sign of a signal"), self.text)
        assert found or lead > 0
        assert ("no sign of a signal" in self.text) == bool(doubts_signal)
        if found:
            assert_written(found[1], self.as_shown(baseline))
            distance = abs(self.as_shown(best.score if d.score else best.error) - self.as_shown(baseline))
            is_level = distance <= 0.05 * max(abs(self.as_shown(baseline)), 1 - baseline if d.score else 0)
            assert {"still": lead < 0, "only": is_level, "not": lead > 0 and doubts_signal}[found[0].split()[0]]

    def check_references(self):
        """A reference model is marked as bvdesk's own where it is first offered, and no other model is."""
        for mark, name in self.names.items():
            if first := re.search(rf"(?:Try|With|reached by) {mark}({re.escape(SELF_TUNED)})?", self.text):
                assert bool(first[1]) == (name in MODEL_NAMES.values())

    def check_warnings(self):
        d = self.d
        auc = d.all_rows.auc
        if "may be flipped" in self.text:
            assert auc.value < min(0.4, 0.5 - 2 * (auc.se or 0))
        else:
            assert not auc or auc.value > min(0.3, 0.5 - 4 * (auc.se or 0))
        found = re.search(r"It is trained for the (.+?), not for the (.+?)(\.| as bvdesk's reference)", self.text)
        assert bool(found) == bool(d.trained_for and d.finding != "exact")
        if found:
            quantile = d.trained_for.quantile
            assert found[1].lower().startswith(f"{quantile:.0%}" if quantile else d.trained_for.loss.split("-")[0])
            assert found[2] == (f"{d.options.quantile:.0%} quantile" if d.loss.takes_quantile else d.loss.title)
            assert ("reference" in found[3]) == d.has_advice
            assert not re.search("model misses a pattern|ook for inputs", self.text)

    def check_forecast(self):
        d = self.d
        if not d.has_advice:
            assert not re.search("Twice|more rows|floor|Try ", self.text)
            return
        forecast = (d.score or d).forecast(2 * d.rows)
        if "cannot tell what more rows would do: " in self.text:
            assert math.isnan(forecast[0]) and not re.search("Twice|rows should|rows would match", self.text)
        now, then = self.as_shown(d.score.value if d.score else d.error), self.as_shown(forecast[0])
        if found := self.find(r"Twice the rows should (lower|raise) the … from # to about #"):
            assert_written(found[1], now)
            assert_written(found[2], then)
            assert (read(found[2])[0] - read(found[1])[0]) * (1 if found[0] == "raise" else -1) > 0
        elif found := self.find(r"Twice the rows should hardly change …#"):
            assert_written(found[0], then)
            assert abs(then - now) <= max(0.02 * max(abs(now), abs(1 - now) if d.score else 0), 2 * read(found[0])[1])
        else:
            assert math.isnan(forecast[0]) or not d.splits_the_error
        if found := self.find(r"\(probably # to #\)"):
            for text, end in zip(found, sorted(map(self.as_shown, forecast[1:])), strict=True):
                assert_written(text, end)
        if found := self.find(r"About # rows would match that remedy"):
            self.check_rows(found[0], next(remedy.error for remedy in d.remedies if remedy.advised))
        if found := self.find(r"About # rows should bring the …#"):
            rows, (goal, tolerance) = read(found[0])[0], read(found[1])
            fewer, more = (
                self.in_units(d.all_rows.terms_at(f * rows)[0] + d.all_rows.terms_at(f * rows)[1]) for f in (0.9, 1.1)
            )
            assert more - tolerance <= goal <= fewer + tolerance and rows > d.rows

    def check_rows(self, text, error):
        rows = read(text)[0]
        assert sum(self.d.all_rows.terms_at(1.1 * rows)) <= error <= sum(self.d.all_rows.terms_at(0.9 * rows))
        assert rows > self.d.rows

    def check_finding(self):
        d = self.d
        said = {
            "high-bias": "High bias" in self.text,
            "high-variance": "High variance" in self.text,
            "both": "Both bias and variance" in self.text,
            "near-floor": "Near the floor" in self.text,
            "no-signal": "No signal" in self.text,
            "exact": "An exact fit" in self.text,
        }
        if "shows a signal, but" in self.text:
            best = max([d.score.value, *(remedy.score for remedy in d.remedies if remedy.advised)])
            assert best - d.score.baseline > 2 * d.score.baseline_se and not re.search(DOUBTS_SIGNAL, self.text)
            assert d.finding in ("no-signal", "unsure") and not any(said.values())
            return
        assert [finding for finding, is_said in said.items() if is_said] == [d.finding] * (d.finding != "unsure")
        if d.finding == "unsure" and d.has_advice:
            assert re.search("cannot tell (?!what more rows)", self.text) and "avoidable bias" not in self.text
        if "no model tried has a clearly better" in self.text:
            assert not d.floor < 0.85 * d.comparison.constant_error
        if said["high-bias"]:
            assert d.excess_bias > max(d.variance, 0.09 * d.error) and not d.sets_own_floor
        if said["high-variance"]:
            assert d.variance > 0.09 * d.error and not d.excess_bias > d.variance
        if said["both"]:
            assert min(d.variance, d.excess_bias) > 0.02 * d.error and not d.sets_own_floor
        if "about evenly" in self.text:
            assert 0.6 < d.variance / d.excess_bias < 1 / 0.6
        if said["near-floor"]:
            assert d.floor >= 0.75 * d.error
        if "cannot tell bias from variance" in self.text:
            assert "is variance" not in self.text and "the rest is" not in self.text

    def check_parts(self):
        d = self.d
        if found := self.find(r"[Tt]he [\w ]+? (?:is |\()# ± #"):
            assert_written(found[0], d.error)
            assert_written(found[1], d.error_se)
        for words, part in (("variance", d.variance), ("avoidable bias", d.excess_bias)):
            if self.find(f"under 1% is {words}") is not None:
                assert part < 0.01 * d.error
            elif found := self.find(f"# is {words}"):
                assert_written(found[0], part / d.error)

    def check_floor(self):
        d = self.d
        assert not re.search(r"\blimit\b|may be noise", self.text)
        if found := self.find(r"so far, is #(?: \(…#\))?, reached by ([^.]+)"):
            assert_written(found[0], d.floor)
            assert found[1] is None or assert_written(found[1], self.in_units(d.floor)) is None
            name = (self.names | {"MODEL": d.model}).get(found[2], found[2])
            assert name.replace("known class", "known value") == d.floor_model and d.floor < d.error
        elif found := self.find(r"The floor is #: "):
            assert_written(found[0], d.floor)
        if "the best found" in self.text:
            assert all(remedy.error >= d.floor for remedy in d.remedies)
        if "is this model's own" in self.text:
            assert d.floor == d.error and (d.score or "Try " not in self.text)


def assert_true_to(diagnosis, text):
    try:
        Reader(diagnosis, text).check()
    except (AssertionError, TypeError) as error:
        raise AssertionError(f"The verdict is not true to its numbers:\n{text}\n{diagnosis}") from error
