"""From a false-alarm rate to a threshold, and from labels to how well a screen did."""

import math
from dataclasses import dataclass, field

import numpy as np

from aeviz.errors import AevizError

TAIL = 20  # the highest scores, from which the tail is extended


def require_rate(false_alarms: float) -> None:
    if isinstance(false_alarms, str | bool) or not 0 < false_alarms < 1:
        raise AevizError(f"The false-alarm rate is a fraction between 0 and 1, such as 0.01, not {false_alarms!r}.")


def threshold_for(scores: np.ndarray, false_alarms: float) -> float:
    """The score that a fresh normal row passes with this probability, from the sorted scores of n others.

    A fresh row is as likely to fall into any of the n + 1 gaps, so it passes the kth highest with probability
    k / (n + 1), whatever their distribution. Past the highest, the tail is taken to be exponential.
    """
    require_rate(false_alarms)
    count, rank = len(scores), false_alarms * (len(scores) + 1)
    if rank >= 1:
        return float(np.float32(np.interp(count - rank, np.arange(count), scores)))
    tail = scores[-min(TAIL, count // 2) - 1 :]
    return float(np.float32(scores[-1] - (tail[1:] - tail[0]).mean() * math.log(rank)))


@dataclass(frozen=True, eq=False)
class Detection:
    """How well scores and flags tell the rows that are known to be odd from the others."""

    auc: float  # the area under the ROC curve
    average_precision: float
    precision: float  # of the flagged rows, the fraction that is odd; NaN if none is flagged
    recall: float  # of the odd rows, the fraction that is flagged
    false_alarms: float  # of the other rows, the fraction that is flagged
    roc: np.ndarray = field(repr=False)  # (points, 2): false alarms and recall as the threshold falls

    @classmethod
    def of(cls, score: np.ndarray, flagged: np.ndarray, odd: np.ndarray) -> "Detection":
        from sklearn import metrics

        roc = np.stack(metrics.roc_curve(odd, score)[:2], 1)
        return cls(
            auc=float(metrics.auc(*roc.T)),
            average_precision=float(metrics.average_precision_score(odd, score)),
            precision=float(odd[flagged].mean()) if flagged.any() else math.nan,
            recall=float(flagged[odd].mean()),
            false_alarms=float(flagged[~odd].mean()),
            roc=roc,
        )

    def __str__(self) -> str:
        precision = "" if math.isnan(self.precision) else f"precision {self.precision:.1%}, "
        ranking = f"ROC AUC {self.auc:.3f}, average precision {self.average_precision:.3f}"
        return f"{ranking}; at the threshold, {precision}recall {self.recall:.1%}, false alarms {self.false_alarms:.2%}"
