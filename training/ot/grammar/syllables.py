"""Syllabification. Each segment takes a role, and markedness is counted between neighbours."""

from itertools import pairwise

import numpy as np

from curate.core.arrays import Floats, Ragged
from curate.core.kernels import kernel
from curate.training.ot.grammar.space import ROLE_COUNT, SYLLABLE_INITIAL, CellSpace


def syllabify(words: Ragged, syllables: Floats) -> tuple[Floats, Ragged]:
    """Return each word's minimum markedness and its cells in `syllables`, including both edges."""
    totals = np.empty(len(words.lengths), np.float32)
    cells = Ragged(
        np.empty(len(words.values) + len(totals), np.int32),
        words.starts + np.arange(len(words.starts)),
    )
    _run_viterbi(
        words, syllables, np.empty((words.lengths.max(initial=0) + 2, ROLE_COUNT)), totals, cells
    )
    return totals, cells


def format_syllabified(words: Ragged, cells: Ragged, space: CellSpace) -> list[str]:
    """Format `words` with syllable breaks (`ki.ta.bu`), given the `cells` from `syllabify`."""
    roles = np.delete(cells.values, cells.starts[1:] - 1) % ROLE_COUNT
    is_initial = roles == SYLLABLE_INITIAL
    segments = np.array(space.outputs.segments, object)[words.values]
    segments[is_initial] = "." + segments[is_initial]
    flat = segments.tolist()
    return ["".join(flat[start:end])[1:] for start, end in pairwise(words.starts.tolist())]


@kernel
def _run_viterbi(
    words: Ragged, syllables: Floats, best: Floats, totals: Floats, cells: Ragged
) -> None:
    """best[i, role] = min over r of best[i-1, r] + syllables[(word[i-1], r), (word[i], role)].

    `best` has shape (max length + 2, ROLE_COUNT), including both word edges. `syllables` is square,
    of side outputs * ROLE_COUNT. Writes `totals`, of shape (words,), and the best path to `cells`.
    """
    for k in range(len(totals)):
        start, n = words.starts[k], words.starts[k + 1] - words.starts[k]
        for role in range(ROLE_COUNT):
            best[0, role] = 0.0 if role == SYLLABLE_INITIAL else np.inf
        for i in range(n + 1):
            left = words.values[start + i - 1] * ROLE_COUNT if i else 0
            right = words.values[start + i] * ROLE_COUNT if i < n else 0
            for role in range(ROLE_COUNT):
                best[i + 1, role] = np.inf
                for previous_role in range(ROLE_COUNT):
                    cost = best[i, previous_role] + syllables[left + previous_role, right + role]
                    best[i + 1, role] = min(best[i + 1, role], cost)
        totals[k], state = best[n + 1, SYLLABLE_INITIAL], 0
        for i in range(n, -1, -1):
            left = words.values[start + i - 1] * ROLE_COUNT if i else 0
            min_cost, best_state = np.inf, 0
            for previous_role in range(ROLE_COUNT):
                cost = best[i, previous_role] + syllables[left + previous_role, state]
                if cost < min_cost:
                    min_cost, best_state = cost, left + previous_role
            cells.values[cells.starts[k] + i] = best_state * len(syllables) + state
            state = best_state
