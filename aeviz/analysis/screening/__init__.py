"""Screening: fit on normal data, choose a false-alarm rate, and score new rows one by one.

A decoder rebuilds the rows that it was trained on far better than fresh ones, so a threshold on its error would raise
many times the alarms asked for. Here the model finds a row's normal neighbours, and they rebuild it without its own
help. That is equally hard for a training row and a fresh one, so nobody needs to know what the model was trained on.
"""

from collections.abc import Sequence

import numpy as np

from aeviz.analysis.screening.findings import Findings
from aeviz.analysis.screening.rates import Detection, require_rate, threshold_for
from aeviz.analysis.screening.scorer import OnProgress, Scorer
from aeviz.datasets import Data, Dataset
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder

__all__ = ["Detection", "Findings", "Screen", "screen"]

MIN_SCORED, MAX_SCORED = 20_000, 1_000_000  # normal rows that set the threshold, if there are so many
ALARMS_SCORED = 200  # the false alarms to expect among them, which fixes the rate to 7%
Odd = Sequence[object] | np.ndarray | str | None


class Screen:
    """Call it on new data. `normal_scores` are the sorted scores that set the `threshold`."""

    def __init__(self, model: Autoencoder, normal: Dataset, false_alarms: float, on_progress: OnProgress) -> None:
        most = int(np.clip(ALARMS_SCORED / false_alarms, MIN_SCORED, MAX_SCORED))
        self.model, self.false_alarms = model, false_alarms
        self._scorer = Scorer(model, normal.values, most, on_progress)
        self._normal_labels = set(normal.label_texts()) - {""}
        self.normal_scores: np.ndarray = self._scorer.normal_scores.numpy()
        self.threshold = self.threshold_at(false_alarms)

    @property
    def finest_rate(self) -> float:
        """The least rate that the normal rows can show. The threshold for a smaller one is extrapolated."""
        return 1 / (len(self.normal_scores) + 1)

    def threshold_at(self, false_alarms: float) -> float:
        """The threshold for another rate."""
        return threshold_for(self.normal_scores, false_alarms)

    def __call__(self, data: Data, odd: Odd = None, *, on_progress: OnProgress = None) -> Findings:
        """Score every row of `data`. `on_progress` gets the size of each batch done.

        For ROC and precision, `odd` is true or false for each row, or names the labels that are odd. By default those
        are the labels that no normal row has or, if the normal rows have none, the 1 of labels 0 and 1.
        """
        data = self.model.dataset(data)
        truth = self._truth(data, odd)
        score, detection = self._scorer.scores(data.values, on_progress).numpy(), None
        known = truth >= 0
        if len(np.unique(truth[known])) == 2:
            detection = Detection.of(score[known], score[known] > self.threshold, truth[known] == 1)
        return Findings(data, score, self.threshold, detection, self._scorer)

    def _truth(self, data: Dataset, odd: Odd) -> np.ndarray:
        """(N,): 1 for a row that is known to be odd, 0 for one that is known not to be, and else −1."""
        given = None if odd is None else np.atleast_1d(np.asarray(odd))
        if given is not None and given.dtype.kind in "biuf":
            if given.shape != (len(data),) or not np.isin(given, (0, 1)).all():
                raise AevizError(
                    f"odd is true or false for each of the {len(data):,} {data.kind.noun}s, or labels as text."
                )
            return given.astype(int)
        labels = data.label_texts()
        names = set(labels) - {""}
        if given is not None:
            wanted = set(map(str, given))
            if absent := wanted - names:
                has = (
                    f"Its labels are {', '.join(sorted(names)[:12])}" if names else "Name its labels with label_column="
                )
                raise AevizError(f"No {data.kind.noun} of {data.name} has the label {min(absent)!r}. {has}.")
        elif self._normal_labels:
            wanted = names - self._normal_labels
        else:
            wanted = {max(names)} if {name.lower() for name in names} in ({"0", "1"}, {"false", "true"}) else set()
        return np.array([label in wanted if label else -1 for label in labels], np.int8)

    def __str__(self) -> str:
        rows = f"{len(self.normal_scores):,} normal {self.model.kind.noun}s"
        how = "extrapolated from" if self.false_alarms < self.finest_rate else "set on"
        return (
            f"Screen for {100 * self.false_alarms:g}% false alarms: a threshold of {self.threshold:.3g}, {how} {rows}"
        )

    def __repr__(self) -> str:
        return f"<{self}>"


def screen(model: Autoencoder, normal: Data, false_alarms: float = 0.01, *, on_progress: OnProgress = None) -> Screen:
    """A screen that flags the fraction `false_alarms` of fresh data like `normal`, which may be the training data.

    Of a name or a path, every split is taken. `on_progress` gets the size of each batch of normal rows that is scored.
    """
    require_rate(false_alarms)
    return Screen(model, model.dataset(normal), false_alarms, on_progress)
