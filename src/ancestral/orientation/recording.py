"""One subject's trials, and the dependences in them that stimulus-based inference needs."""

import numpy as np
from scipy.special import ndtri

from ancestral.orientation.regression import curve_basis, orthonormal, quantiles, standardised
from ancestral.orientation.shared_variance import Dependence, Targets, dependence

_CURVE_WAVES = 6
_ARTEFACT = 4.5  # Interquartile ranges from the median: 6 standard deviations of a Gaussian.


class Recording:
    """`features` has a row for each feature, with NaN in missing cells; `stimulus` has none.

    The linear test uses the values, less the `artefacts`: a blink that strikes two channels would
    make each a near copy of the other, and so hide the remaining dependence. The non-linear test
    describes each feature by two curves of its rank, which follow its level and its spread, and
    removes any smooth curve in the cause.
    """

    def __init__(
        self, stimulus: np.ndarray, features: np.ndarray, is_categorical: bool, is_linear: bool
    ) -> None:
        self._is_linear = is_linear
        self.parts = 1 if is_linear else 2
        self._stimulus = _contrasts(stimulus) if is_categorical else self._described(stimulus)
        self.artefacts = 0
        if is_linear:
            is_artefact = _far_from_the_rest(features, orthonormal(self._stimulus))
            features = np.where(is_artefact, np.nan, features)
            self.artefacts = int(is_artefact.sum())
        self._features = features
        self._targets = Targets(np.stack([self._described(row) for row in features], axis=1))

    def responses(self) -> Dependence:
        """Of each feature on the stimulus."""
        gram, end = self._targets.gram(self._stimulus), 1 + len(self._stimulus)
        return dependence(gram, range(1, end), range(end, len(gram)))

    def through(self, cause: int) -> tuple[Dependence, Dependence, Dependence]:
        """For every feature Y: S with Y given the cause; the cause with Y; the same given S."""
        basis = self._basis(cause)
        gram = self._targets.gram(np.vstack([self._stimulus, basis]))
        s = range(1, 1 + len(self._stimulus))
        x = range(s.stop, s.stop + len(basis))
        y = range(x.stop, len(gram))
        return dependence(gram, s, y, x), dependence(gram, x, y), dependence(gram, x, y, s)

    def remaining(self, cause: int, effects: np.ndarray) -> list[Dependence]:
        """S with each effect given the cause: in the level, and if non-linear, in the spread."""
        basis = self._basis(cause)
        rows = ~np.isnan(basis[0])
        if not (rows.any() and len(effects)):
            return [Dependence(*np.zeros((3, len(effects))))] * self.parts
        stimulus, basis = self._stimulus[:, rows], basis[:, rows]
        axes = orthonormal(np.vstack([np.ones(rows.sum()), basis]))
        present = self._targets.present[effects].compress(rows, axis=-1)
        noise = _residuals(self._targets.blocks[0, effects].compress(rows, axis=-1), axes, present)
        blocks = [noise] if self._is_linear else [noise, _residuals(np.abs(noise), axes, present)]
        gram = Targets(np.where(present, blocks, np.nan)).gram(np.vstack([stimulus, basis]))
        s = range(1, 1 + len(stimulus))
        x = range(s.stop, s.stop + len(basis))
        y = range(x.stop, len(gram))
        stimulus = stimulus - stimulus @ axes.T @ axes
        level = dependence(gram, s, y[:1], x)
        parts = [level.discounted(_inflation(noise, stimulus, present))]
        if not self._is_linear:
            spread = dependence(gram, s, y, x).beyond(level)
            parts.append(spread.discounted(_inflation(blocks[1], stimulus, present)))
        return parts

    def _described(self, values: np.ndarray) -> np.ndarray:
        is_present = ~np.isnan(values)
        block = np.full((self.parts, len(values)), np.nan)
        if is_present.any():
            seen = values[is_present]
            block[:, is_present] = standardised(seen if self._is_linear else _by_rank(seen))
        return block

    def _basis(self, cause: int) -> np.ndarray:
        values = self._features[cause]
        is_present = ~np.isnan(values)
        if self._is_linear or len(np.unique(values[is_present])) < 2:
            return self._described(values)
        basis = np.full((1 + _CURVE_WAVES, len(values)), np.nan)
        scores = ndtri(quantiles(values[is_present]))
        basis[:, is_present] = standardised(curve_basis(scores, _CURVE_WAVES)[1:])
        return basis


def _by_rank(values: np.ndarray) -> np.ndarray:
    ranks = quantiles(values)
    return np.array([ndtri(ranks), np.cos(2 * np.pi * ranks)])


def _residuals(values: np.ndarray, axes: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Missing cells are 0, before and after. With them the fit is only approximate."""
    share = present.mean(axis=1, keepdims=True).clip(1e-9)
    return (values - values @ axes.T / share @ axes) * present


def _inflation(noise: np.ndarray, stimulus: np.ndarray, present: np.ndarray) -> np.ndarray:
    """How much wider than for Gaussians their dependence scatters; at least 1.

    It is wider where the noise is largest in the rare trials, as with an oddball.
    """
    leverage, squares = np.square(orthonormal(stimulus)).sum(axis=0), np.square(noise)
    expected = squares.sum(axis=1) * (present @ leverage) / present.sum(axis=1).clip(1)
    return (squares @ leverage / expected.clip(1e-300)).clip(1)


def _far_from_the_rest(features: np.ndarray, stimulus_axes: np.ndarray) -> np.ndarray:
    """The cells far from others under the same stimulus. A large response is not among them."""
    is_far = np.zeros(features.shape, bool)
    for marks, values in zip(is_far, features, strict=True):
        if not (present := ~np.isnan(values)).any():
            continue
        design = np.vstack([np.ones(present.sum()), stimulus_axes[:, present]])
        seen = standardised(values[present])
        left = seen - np.linalg.lstsq(design @ design.T, design @ seen)[0] @ design
        low, middle, high = _quartiles(left)
        # Where most trials hold one value, as with rare spikes, the others are the signal.
        if np.ptp(_quartiles(seen)) > 0 and high - low > 1e-9:
            marks[present] = np.abs(left - middle) > _ARTEFACT * (high - low)
    return is_far


def _quartiles(values: np.ndarray) -> np.ndarray:
    return np.sort(values)[np.arange(1, 4) * len(values) // 4]


def _contrasts(codes: np.ndarray) -> np.ndarray:
    return standardised((codes == np.unique(codes)[1:, None]).astype(float))
