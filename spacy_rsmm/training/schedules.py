"""A training run's step and scores, for decay on a plateau and for resuming.

spaCy shows a callback the pipeline but not the optimizer, and a schedule neither. So the callback
records the run's progress in the pipeline's meta, where every checkpoint saves it, and the schedule
reads the record of the run that is going on in this thread.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import Annotated, Any

from pydantic import Field
from spacy.language import Language

from ..checking import checked

PROGRESS_KEY = "training_progress"
CALLBACK = "spacy-rsmm.RecordProgress.v1"

_scores: ContextVar[Sequence[float] | None] = ContextVar("scores", default=None)


def build_record_progress_v1() -> Callable[[Language, dict[str, Any]], None]:
    """For `[training.before_update]`: keep the step and every evaluation's score in the meta."""
    return record_progress


def record_progress(nlp: Language, info: dict[str, Any]) -> None:
    step = info["step"]
    if step == 0:
        nlp.meta[PROGRESS_KEY] = {"scores": [], "eval_frequency": _training(nlp)["eval_frequency"]}
    progress = nlp.meta[PROGRESS_KEY]
    progress["step"] = step
    # spaCy evaluates after step 0, and then after every `eval_frequency` steps.
    if len(progress["scores"]) * progress["eval_frequency"] < step:
        progress["scores"].append(main_score(nlp))
    _scores.set(progress["scores"])


def main_score(nlp: Language) -> float:
    """The weighted score of the pipeline's latest evaluation, by which spaCy picks the best."""
    performance = nlp.meta.get("performance", {})
    weights = _training(nlp)["score_weights"].items()
    return sum(weight * (performance.get(key) or 0.0) for key, weight in weights if weight)


def _training(nlp: Language) -> dict[str, Any]:
    return nlp.config.interpolate()["training"]


@checked
def build_plateau_v1(
    *,
    initial_rate: Annotated[float, Field(ge=0, examples=[0.001])],
    decay: float = 0.5,
    patience: int = 5,
    max_decays: int = 3,
    warmup_steps: Annotated[int, Field(ge=0)] = 0,
) -> Iterable[float]:
    """A learning rate that falls when the score stops rising. It needs `RecordProgress`.

    decay: What the rate is multiplied by.
    patience: How many evaluations in a row may fail to beat the best; the next one decays.
    max_decays: How often the rate may fall.
    warmup_steps: Over so many steps, the rate first rises from 0.
    """
    if not 0 < decay <= 1 or patience < 0 or max_decays < 0:
        raise ValueError(
            f"Plateau got decay={decay}, patience={patience} and max_decays={max_decays}; decay"
            " must be above 0 and at most 1, and the others at least 0."
        )

    def rates() -> Iterator[float]:
        _scores.set(None)  # the optimizer asks for its first rate before the run starts
        yield initial_rate
        while (scores := _scores.get()) is not None:
            yield initial_rate * decay ** min(count_plateaus(scores, patience), max_decays)
        raise ValueError(
            "The Plateau schedule cannot see the scores. Add a [training.before_update] block with"
            f' @callbacks = "{CALLBACK}" to the config.'
        )

    return (rate * min(1, step / (warmup_steps or 1)) for step, rate in enumerate(rates(), 1))


def count_plateaus(scores: Iterable[float], patience: int) -> int:
    best, stale, plateaus = float("-inf"), 0, 0
    for score in scores:
        stale = 0 if score > best else stale + 1
        best = max(best, score)
        if stale > patience:
            stale, plateaus = 0, plateaus + 1
    return plateaus
