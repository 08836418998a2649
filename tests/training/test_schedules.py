import pytest
import spacy
from thinc.api import Adam

from spacy_rsmm.training.schedules import build_plateau_v1, record_progress


def test_the_rate_halves_on_each_plateau_up_to_the_limit():
    nlp = spacy.blank("en")
    nlp.config["training"].update(eval_frequency=1, score_weights={"f": 1.0, "per_type": None})
    optimizer = Adam(build_plateau_v1(initial_rate=8.0, patience=1, max_decays=2))
    rates = []
    for step, score in enumerate([1, 1, 2, 2, 2, 3, 1, 1, 1, 1, 1]):
        record_progress(nlp, {"step": step})
        optimizer.step_schedules()
        rates.append(optimizer.learn_rate)
        nlp.meta["performance"] = {"f": score, "per_type": {}}
    assert rates == [8, 8, 8, 8, 8, 4, 4, 4, 2, 2, 2]


def test_the_schedule_without_its_callback_is_an_error():
    with pytest.raises(ValueError, match="RecordProgress"):
        Adam(build_plateau_v1(initial_rate=1.0)).step_schedules()


def test_the_rate_warms_up():
    nlp = spacy.blank("en")
    optimizer = Adam(build_plateau_v1(initial_rate=8.0, warmup_steps=4))
    rates = []
    for step in range(5):
        record_progress(nlp, {"step": step})
        rates.append(optimizer.learn_rate)
        optimizer.step_schedules()
    assert rates == [2, 4, 6, 8, 8]
