"""The states of a run: every transition of the machine, and what the session makes of edits and commands."""

import random
import re
from dataclasses import replace

import pytest

import bvdesk
from bvdesk.controllers import run_states
from bvdesk.controllers.jobs import Jobs
from bvdesk.controllers.protocols import SaveAnswer
from bvdesk.controllers.provenance import RunLog
from bvdesk.controllers.run_states import Event, RunRequest, RunStateMachine, State
from bvdesk.controllers.session import EDIT_DELAY
from bvdesk.core.errors import InputError
from bvdesk.document import Document, Scene, edits
from bvdesk.engine.study.presets import find_study
from bvdesk.engine.study.study import is_same_run
from bvdesk.learners.builtin.knn import NearestNeighbours
from tests.controllers.harness import LONG, SEVERAL_BATCHES, SMALL, SWEEP, ManualLoop, pretend_long_run
from tests.making import study

LONGER = SMALL | {"replicates": SEVERAL_BATCHES}
WORKING = (State.READING, State.PREVIEWING, State.RUNNING)


def documented_transitions():
    """The table in the module's docstring, as {(state, event): state}."""
    table = {}
    for event, sources, target in re.findall(r"^ {4}([A-Z_]+) {2,}(.+?) {2,}([A-Z]+) {2,}", run_states.__doc__, re.M):
        named = {State[name] for name in re.findall("[A-Z]+", sources)}
        for state in set(State) - named if sources.startswith("any") else named:
            table[state, Event[event]] = State[target]
    return table


class Rig:
    """A state machine, and the outcomes that it has told of."""

    def __init__(self):
        self.loop = ManualLoop()
        self.log = RunLog()
        self.run_machine = run_machine = RunStateMachine(Jobs(self.loop), self.log)
        self.heard = []
        self.read = lambda: "rows"
        request = RunRequest(find_study(SMALL))
        self.commands = {
            Event.SCHEDULE: lambda: run_machine.schedule(10),
            Event.READ_TABLES: lambda: run_machine.read_tables(
                lambda: self.read(), self.hear("read"), self.hear("failed")
            ),
            Event.PREVIEW: lambda: run_machine.preview(request),
            Event.RUN: lambda: run_machine.run(request),
            Event.CANCEL: run_machine.cancel,
            Event.STOP: lambda: run_machine.stop(None),
        }
        for name in ("timed_out", "previewed", "finished", "failed"):
            getattr(run_machine, name).connect(self.hear(name))

    def hear(self, name):
        return lambda *_: self.heard.append(name)

    def enter(self, state):
        self.commands[COMMAND_FOR[state]]()
        assert self.run_machine.state is state


COMMAND_FOR = {
    State.IDLE: Event.CANCEL,
    State.WAITING: Event.SCHEDULE,
    State.READING: Event.READ_TABLES,
    State.PREVIEWING: Event.PREVIEW,
    State.RUNNING: Event.RUN,
}
OUTCOME_OF = {
    State.IDLE: [],
    State.WAITING: ["timed_out"],
    State.READING: ["read"],
    State.PREVIEWING: ["previewed"],
    State.RUNNING: ["finished"],
}


def test_the_documented_table_is_the_machines():
    table = documented_transitions()
    assert {event for _, event in table} == set(Event)
    rig = Rig()
    for state in State:
        rig.enter(state)
        assert {event for event in Event if rig.run_machine.accepts(event)} == {
            event for source, event in table if source is state
        }


@pytest.mark.parametrize("has_work_ended", [False, True])
@pytest.mark.parametrize("event", [*COMMAND_FOR.values(), Event.STOP])
@pytest.mark.parametrize("state", State)
def test_a_command_leads_where_the_table_says_and_only_that_states_work_is_heard(state, event, has_work_ended):
    rig = Rig()
    rig.enter(state)
    if has_work_ended:  # and its answer is on its way
        rig.loop.join()
    rig.commands[event]()
    expected = documented_transitions().get((state, event), state)
    assert rig.run_machine.state is expected
    rig.loop.run_out()
    assert (rig.heard, rig.run_machine.state) == (OUTCOME_OF[expected], State.IDLE)


@pytest.mark.parametrize("state", WORKING)
def test_work_that_fails_ends_in_idle(state, monkeypatch):
    def refuse(*_, **__):
        raise InputError("No.")

    monkeypatch.setattr(run_states.Run, "execute", refuse)
    rig = Rig()
    rig.read = refuse
    rig.enter(state)
    rig.loop.run_out()
    assert (rig.heard, rig.run_machine.state) == (["failed"], State.IDLE)


def test_a_run_reports_its_progress_and_its_time():
    rig = Rig()
    reports, results = [], []
    rig.run_machine.progressed.connect(lambda text, share: reports.append((text, share)))
    rig.run_machine.finished.connect(results.append)
    rig.loop.time = 5
    rig.enter(State.RUNNING)
    rig.loop.join()
    (timer,) = (timer for timer in rig.loop.timers if timer.is_active)
    timer.callback()
    rig.loop.time = 5 + LONG
    rig.loop.run_out()
    assert [share for _, share in reports] == [0, 1]
    assert rig.log.seconds(results[0]) == LONG


def touch_seed(desk, seed):
    desk.session.touch("change Seed", edits.set_option, "seed", seed)


def test_a_burst_of_edits_starts_one_run(desk):
    desk.settle(SMALL)
    produced = []
    desk.session.produced.connect(produced.append)
    start = desk.loop.time
    for seed in (1, 2, 3):
        desk.set("seed", seed)
    assert (desk.session.run_machine.state, list(desk.loop.jobs)) == (State.WAITING, [])
    desk.settle()
    assert [result.study.options.seed for result in produced] == [3]
    assert desk.loop.time - start == pytest.approx(EDIT_DELAY / 1000)


def test_a_preview_is_shown_before_later_touches_are_answered_and_the_whole_run_follows(desk):
    desk.settle(SMALL)
    shown = []
    desk.session.produced.connect(lambda result: shown.append((result.study.options.seed, result.replicates)))
    for seed in (1, 2, 3):
        touch_seed(desk, seed)
    desk.settle()
    assert shown == [(1, 4), (3, 4), (3, 6)]


def test_a_slow_studys_preview_is_shorter_but_has_the_replicate_in_view(desk):
    desk.session.load(find_study(SMALL))
    desk.loop.time += 1
    desk.settle()
    sizes = []
    desk.session.run_machine.previewed.connect(lambda result: sizes.append(result.replicates))
    for seed, replicate in ((1, 0), (2, 4)):
        desk.edit(edits.choose_replicate, replicate)
        touch_seed(desk, seed)
        desk.settle()
    assert sizes == [2, 5]


def test_an_error_in_a_worker_is_shown_and_the_last_result_stays(desk, monkeypatch):
    result = desk.settle(SWEEP)
    real, calls = NearestNeighbours.fit_sweep, iter(range(1000))
    with monkeypatch.context() as patch:
        patch.setattr(NearestNeighbours, "fit_sweep", lambda *given: real(*given) if next(calls) < 10 else {}["broken"])
        desk.set("replicates", 50)
        desk.wait_for_partial_result()
        assert desk.result is not result
        assert desk.settle() is result
        assert "KeyError" in desk.message
    assert desk.settle(SWEEP | {"replicates": 7}).replicates == 7


def test_an_older_run_never_overwrites_a_newer(desk):
    shown = []
    desk.session.produced.connect(shown.append)
    desk.session.load(find_study(SWEEP))
    desk.loop.join()
    desk.settle(study("parzen"))
    assert {result.study.series[0].learner.kind for result in shown} == {"parzen"}


def test_stop_keeps_what_has_arrived(desk):
    desk.session.load(find_study(LONGER))
    desk.wait_for_partial_result()
    partial = desk.result
    desk.stop()
    desk.loop.run_out()
    assert (desk.result, partial.complete, desk.session.needs_run(desk.scene)) == (partial, False, False)


@pytest.mark.parametrize("replicates", [SEVERAL_BATCHES, SEVERAL_BATCHES - 1])
def test_run_and_stop_leaves_the_fuller_result(desk, replicates):
    full = replace(bvdesk.run(LONGER), replicates=replicates)
    desk.workspace.start(Document((Scene.of(full.study, full),)))
    pretend_long_run(desk.session)
    desk.session.run()
    desk.wait_for_partial_result()
    assert desk.result is full  # as Save or the autosave would find it
    desk.stop()
    assert desk.settle() is full


def test_a_run_that_an_edit_cut_short_goes_on_after_undo_but_a_stopped_one_does_not(desk):
    desk.settle(SWEEP)
    desk.set("replicates", SEVERAL_BATCHES)
    desk.wait_for_partial_result()
    desk.set("replicates", 3)
    desk.settle()
    desk.history.undo()
    assert desk.session.is_running
    desk.wait_for_partial_result()
    desk.edit(edits.choose_step, 2)
    desk.history.undo()
    assert desk.session.run_machine.state is State.RUNNING  # undoing a view leaves the run alone
    desk.stop()
    stopped = desk.result
    desk.set("replicates", 3)
    desk.settle()
    desk.history.undo()
    assert (desk.session.is_running, desk.result) == (False, stopped)


def test_a_run_goes_on_through_a_renaming(desk):
    desk.session.load(find_study(LONGER | {"series": [{}, {}]}))
    desk.wait_for_partial_result()
    desk.edit(edits.rename_series, "Mine")
    assert desk.session.run_machine.state is State.RUNNING
    assert (desk.settle().study.labels[0], desk.result.complete, desk.session.is_stale) == ("Mine", True, False)


@pytest.mark.parametrize("seed", range(3))
def test_a_random_walk_keeps_the_machines_promises(desk, person, seed):
    """Whatever comes between a run's start and its end, the state tells the truth, and no finished result is given up."""
    choose = random.Random(seed)
    session, run_machine, loop = desk.session, desk.session.run_machine, desk.loop
    person.chooses = SaveAnswer.DISCARD
    desk.settle(LONGER)
    desk.add_scene()
    moves = [
        *[loop.step] * 8,
        loop.join,
        lambda: setattr(loop, "time", loop.time + choose.choice([0.01, LONG])),
        lambda: desk.set("seed", choose.randrange(4)),
        lambda: touch_seed(desk, choose.randrange(4)),
        lambda: desk.edit(edits.set_learner, "k", choose.choice([1, 1, 1, 500])),  # which does not fit the dataset
        lambda: session.load(find_study(LONGER | {"seed": choose.randrange(4)})),
        lambda: desk.workspace.go_to(choose.randrange(2)),
        lambda: session.set_run_on_change(choose.random() < 0.8),
        session.run,
        desk.stop,
        desk.history.undo,
        desk.history.redo,
    ]
    visited = set()
    for _ in range(400):
        before = desk.workspace.document
        move = choose.choice(moves)
        move()
        visited.add(run_machine.state)
        assert desk.jobs.is_busy_with("run") == (run_machine.state in WORKING)
        assert run_machine._delay_timer.is_active == (run_machine.state is State.WAITING)
        assert "Unexpected" not in desk.message
        if move == desk.stop:
            assert run_machine.state is State.IDLE
        is_same_scene = before.current == desk.workspace.document.current
        if is_same_scene and before.scene.is_finished and is_same_run(before.scene.study, desk.scene.study):
            assert desk.scene.is_finished or desk.session.is_stale
    assert visited == set(State) - {State.READING}
    desk.edit(edits.set_learner, "k", 1)
    assert desk.run().table["total"].tolist() == bvdesk.run(desk.scene.study).table["total"].tolist()
