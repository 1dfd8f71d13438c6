"""What a study found, in the few sentences that stand first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, repeat

import pandas as pd

from mld.distances import METRICS, Status
from mld.rates import Verdict
from mld.report.names import METRIC_TERMS, SAMPLER_TERMS
from mld.report.tables.duels import Outcome, Rival, factor
from mld.report.tables.headline import COMPARED, is_own
from mld.report.tables.rates import Rate, listed
from mld.report.tables.tightness import claims
from mld.samplers import MLD

_NAMED = 3  # more names than this are counted, and left to the tables

Names = Iterator[str]
"""What to call MLD: in full at first."""


def answer(
    metric: str, rates: Sequence[Rate], rivals: Iterable[Rival], ranking: pd.DataFrame
) -> list[str]:
    rivals = [r for r in rivals if r.rate.metric == metric and r.rate.kind != MLD.kind]
    baselines = [rival for rival in rivals if rival.rate.kind in COMPARED]
    mld = chain([SAMPLER_TERMS[MLD.kind].title], repeat("MLD"))
    first, *later = [
        *_own([rival for rival in _known(rivals) if is_own(rival.rate)], mld),
        *_baselines(baselines, mld),
        *_others([r for r in rivals if not is_own(r.rate) and r.rate.kind not in COMPARED], mld),
    ] or [_fastest(ranking[ranking.metric == metric])]
    goal = f"To reach a given {METRIC_TERMS[metric].title} ({METRICS[metric].label})"
    return [f"{goal}, {first}", *later, *_reach(rivals, baselines, mld), *_bounds(rates)]


def _own(rivals: list[Rival], mld: Names) -> Iterator[str]:
    for name, own in list(_by(rivals, lambda rival: rival.rate.sampler).items())[:_NAMED]:
        parts = [
            f"{_amount(same)} {next(mld)} on {_places(same)}"
            for same in _by(own, lambda rival: rival.outcome).values()
        ]
        yield f"{name} needs {listed(parts)}."


def _baselines(rivals: list[Rival], mld: Names) -> Iterator[str]:
    """On each target, MLD is held against whichever of them is cheapest."""
    unsure = {rival.rate.experiment for rival in rivals if rival.further}
    if not (best := _cheapest([r for r in _known(rivals) if r.rate.experiment not in unsure])):
        return
    kinds, tried = _kinds(rivals), len({r.rate.experiment for r in rivals})
    names = f"the better of {listed(kinds)}" if len(kinds) > 1 else kinds[0]
    sides = _by(best, lambda rival: rival.outcome)
    first, *others = (sides[outcome] for outcome in Outcome if outcome in sides)
    where = f"{len(first)} of {tried} targets" if len(first) > _NAMED else _places(first)
    yield f"{next(mld)} needs {_amount(first, of_mld=True)} {names} Langevin on {where}."
    if others:
        parts = (f"{_amount(own, of_mld=True, brief=True)} on {_places(own)}" for own in others)
        yield f"It needs {listed(parts)}."


def _others(rivals: list[Rival], mld: Names) -> Iterator[str]:
    kinds = [_cheapest(own) for own in _by(_known(rivals), lambda rival: rival.rate.kind).values()]
    wins = [([r for r in own if r.outcome is Outcome.LOSES], len(own)) for own in kinds]
    ahead = sorted((pair for pair in wins if pair[0]), key=lambda pair: -len(pair[0]))
    parts = [
        f"to {SAMPLER_TERMS[won[0].rate.kind].title} on "
        + (f"{len(won)} of {tried} targets" if tried > 1 else _places(won))
        for won, tried in ahead
    ]
    if parts:
        yield f"{next(mld)} loses {_few(parts, 'other samplers', 'to ')}."
    elif kinds and all(rival.shorter or rival.outcome is not Outcome.UNKNOWN for rival in rivals):
        yield f"{next(mld)} loses to none of the other built-in samplers here."


def _reach(rivals: list[Rival], baselines: list[Rival], mld: Names) -> Iterator[str]:
    """Where one side fails too often for a factor. To leave that out would flatter it."""
    experiments = _by(baselines, lambda rival: rival.rate.experiment).values()
    if alone := [own for own in experiments if all(rival.shorter for rival in own)]:
        yield (
            f"On {_places([own[0] for own in alone])}, {next(mld)} reaches accuracies that are "
            f"beyond the budget of {listed(_kinds(chain(*alone)))} Langevin."
        )
    if further := [rival.rate.origin for rival in rivals if rival.further]:
        yield (
            f"Within its budget, {next(mld)} misses accuracies that are reached by "
            f"{_few(further, 'more')}."
        )


def _fastest(ranking: pd.DataFrame) -> str:
    done = ranking[ranking.status == Status.OK]
    if done.empty:
        return "no sampler's cost could be measured."
    row = done.iloc[0]
    rivals = done[done.experiment == row.experiment]
    best = list(rivals.sampler[rivals.iterations == row.iterations])
    fewest = ", the fewest," if len(rivals) > len(best) else ""
    return (
        f"{_few(best, 'other samplers')} {'need' if len(best) > 1 else 'needs'} "
        f"{row.iterations:,.0f} iterations{fewest} on {row.experiment}, for an accuracy of "
        f"{row.epsilon:g} in dimension {row.dim}."
    )


def _bounds(rates: Sequence[Rate]) -> Iterator[str]:
    worst = {}
    for claim in sorted(claims(rates), key=lambda claim: claim.gravity, reverse=True):
        worst[claim.rate.index, claim.rate.axis] = claim.verdict
    counts = Counter(worst.values())
    if not counts:
        yield "No measured exponent has a published bound to be held against."
        return
    words = {
        Verdict.FASTER_THAN_BOUND: "better than it",
        Verdict.MATCHES: "level with it",
        Verdict.INCONCLUSIVE: "too close to call",
    }
    parts = [f"{_count(counts[one])} {text}" for one, text in words.items() if counts[one]]
    worse = f"{_count(counts[Verdict.SLOWER_THAN_BOUND])} worse"
    total = f"{len(worst)} measured exponent{'s' if len(worst) > 1 else ''}"
    grown = any(claim.printed != claim.bound for claim in claims(rates))
    bound = "a published bound, taken in full" if grown else "a published bound"
    yield f"Of {total} with {bound}, {listed([*parts, worse])}."


def _count(count: int) -> str:
    return {0: "none is", 1: "1 is"}.get(count, f"{count} are")


def _amount(rivals: list[Rival], of_mld: bool = False, brief: bool = False) -> str:
    """Of rivals that share an outcome: their iterations beside MLD's, or MLD's beside theirs."""
    if (outcome := rivals[0].outcome) is Outcome.IS_LEVEL:
        return "about as many" if brief else "about as many iterations as"
    ratios = sorted(max(rival.duel.ratio, 1 / rival.duel.ratio) for rival in rivals)
    span = " to ".join(dict.fromkeys(map(factor, (ratios[0], ratios[-1]))))
    amount = f"{span} times {'fewer' if (outcome is Outcome.WINS) == of_mld else 'more'}"
    return amount if brief else f"{amount} iterations than"


def _kinds(baselines: Iterable[Rival]) -> list[str]:
    kinds = {rival.rate.kind for rival in baselines}
    return [name for kind, name in COMPARED.items() if kind in kinds]


def _known(rivals: list[Rival]) -> list[Rival]:
    return [rival for rival in rivals if rival.outcome is not Outcome.UNKNOWN]


def _cheapest(rivals: list[Rival]) -> list[Rival]:
    """On each experiment."""
    experiments = _by(rivals, lambda rival: rival.rate.experiment).values()
    return [min(own, key=lambda rival: rival.duel.ratio) for own in experiments]


def _places(rivals: list[Rival]) -> str:
    names = [rival.rate.experiment for rival in rivals]
    return f"the target{'s' if len(names) > 1 else ''} {_few(names, 'more')}"


def _few(names: list[str], rest: str, lead: str = "") -> str:
    if len(names) > _NAMED:
        names = [*names[: _NAMED - 1], f"{lead}{len(names) - _NAMED + 1} {rest}"]
    return listed(names)


def _by(rivals: list[Rival], key: Callable[[Rival], Hashable]) -> dict[Hashable, list[Rival]]:
    groups = defaultdict(list)
    for rival in rivals:
        groups[key(rival)].append(rival)
    return groups
