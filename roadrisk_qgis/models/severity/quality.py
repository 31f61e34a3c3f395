"""How well probabilities and predicted classes match what happened."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints

_CALIBRATION_BINS, _CASES_PER_BIN = 10, 10
Z_95 = 1.959964


@dataclass(frozen=True)
class Quality:
    """Measures of fit; NaN where there is no crash to judge by."""

    crashes: int
    confusion: Ints
    """Observed classes in rows, predicted in columns."""
    accuracy: float
    precision: Floats
    recall: Floats
    macro_precision: float
    macro_recall: float
    macro_f1: float
    log_loss: float
    base_log_loss: float
    """Of giving every crash the class frequencies of the training data."""
    gain_error: float
    """The standard error of the difference between the two."""
    observed_shares: Floats
    predicted_shares: Floats

    @classmethod
    def of(cls, observed: Ints, predicted: Ints, p: Floats, frequencies: Floats) -> "Quality":
        """Log loss is the mean of -log p(observed class). Macro means skip absent classes."""
        count, rows = len(observed), np.arange(len(observed))
        table = confusion(observed, predicted, p.shape[1])
        right, happened, said = np.diag(table), table.sum(axis=1), table.sum(axis=0)
        loss, base = (-np.log(np.maximum(q[rows, observed], 1e-15)) for q in (p, frequencies))
        recall, precision = ratio(right, happened), ratio(right, said)

        def macro(values: Floats) -> float:
            return _mean(np.nan_to_num(values)[happened > 0])

        return cls(
            count,
            table,
            _mean(observed == predicted),
            precision,
            recall,
            macro(precision),
            macro(recall),
            macro(ratio(2 * right, happened + said)),
            _mean(loss),
            _mean(base),
            float(np.std(base - loss, ddof=1) / np.sqrt(count)) if count > 1 else np.nan,
            ratio(happened, np.array(count)),
            ratio(p.sum(axis=0), np.array(count)),
        )

    @property
    def gain(self) -> float:
        """How far the log loss is below that of the class frequencies."""
        return self.base_log_loss - self.log_loss

    @property
    def gain_interval(self) -> tuple[float, float]:
        """The ends of the gain's 95% interval."""
        return self.gain - Z_95 * self.gain_error, self.gain + Z_95 * self.gain_error

    @property
    def explained(self) -> float:
        """The share of the uncertainty that is removed: 1 - log loss / base log loss."""
        return self.gain / self.base_log_loss

    @property
    def guessed_recall(self) -> float:
        """The macro recall of any guess: 1 / the number of classes that occur."""
        return float(1 / (self.observed_shares > 0).sum())

    @property
    def beats_frequencies(self) -> bool:
        """Whether the gain's 95% interval lies above 0."""
        return bool(self.gain > Z_95 * self.gain_error)


def confusion(observed: Ints, predicted: Ints, classes: int) -> Ints:
    """Crashes by observed class in rows and predicted class in columns."""
    return np.bincount(observed * classes + predicted, minlength=classes**2).reshape(classes, -1)


def tells_class(happened: Bools, p: Floats, frequency: Floats) -> bool:
    """Whether `p` clearly beats the frequency at telling one class from the rest."""
    loss, base = (-np.log(np.maximum(np.where(happened, q, 1 - q), 1e-15)) for q in (p, frequency))
    return bool(np.mean(base - loss) > Z_95 * np.std(base - loss) / np.sqrt(len(p)))


def calibration(p: Floats, happened: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """In groups of rising probability: its mean, the observed share, and Wilson's 95% interval."""
    bins = int(np.clip(happened.sum() // _CASES_PER_BIN, 1, _CALIBRATION_BINS))
    # Equal probabilities stay together, or the order of the rows would matter.
    _, group = np.unique(np.digitize(p, np.quantile(p, np.arange(1, bins) / bins)), False, True)
    n = np.bincount(group)
    share = np.bincount(group, happened) / n
    centre = (n * share + Z_95**2 / 2) / (n + Z_95**2)
    reach = Z_95 * np.sqrt(n * share * (1 - share) + Z_95**2 / 4) / (n + Z_95**2)
    return np.bincount(group, p) / n, share, centre - reach, centre + reach


def ratio(part: Floats | Ints, whole: Floats | Ints) -> Floats:
    """part / whole, and NaN where the whole is not positive."""
    return np.asarray(part / np.where(whole > 0, whole, np.nan))


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else np.nan
