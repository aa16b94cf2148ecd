"""Kernels for value iteration and Newton's method on Bellman equations, in floats.

Nothing here is trusted: `certificate` proves how far off the values are.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from markovlang.model.graph import Floats, Ints, Signs
from markovlang.runtime.kernels import compiled_kernel, inner, prefetch

MINIMIZER, BOTH, NEITHER = -1, 0, 2
"""Who may switch options."""
NEWTON_ROUNDS = 12
"""When both players switch at once they may go round in circles. After so many rounds the maximizer switches only
when the minimizer has no better pick, which must end (Hoffman and Karp)."""
MOST_CUTS = 128
_ROUNDS = 400
NOISE = 4e-16
_AHEAD = 6


class Arrays(NamedTuple):
    """Bellman equations as kernels read them, with the present values `x` and the present policy."""

    first_option: Ints
    first_edge: Ints
    target: Ints
    label: Ints
    chance: Floats
    reward: Floats
    """Empty if there is none."""
    sense: Signs
    x: Floats
    policy: Ints


class Block(NamedTuple):
    """Room for a copy of some nodes, numbered from 0, with only the edges among them.

    In the whole graph they lie far apart, and each sweep would spend its time waiting for memory.
    """

    first_option: Ints
    first_edge: Ints
    target: Ints
    chance: Floats
    fixed: Floats
    """By option: its reward, and what it gets from the nodes that are solved already."""
    sense: Signs
    x: Floats
    policy: Ints


@compiled_kernel
def largest_node(first_option: Ints, first_edge: Ints) -> tuple[int, int]:
    """Gives the most options that a node has, and the most edges."""
    options = edges = 0
    for node in range(len(first_option) - 1):
        begin, end = first_option[node], first_option[node + 1]
        options, edges = max(options, end - begin), max(edges, first_edge[end] - first_edge[begin])
    return options, edges


@inner
def _look_ahead(a: Arrays, order: Ints, own: int) -> None:
    """Prefetches the data of nodes that will soon be copied.

    Each of these fetches needs the result of one that was started some nodes ago.
    """
    if own + 3 * _AHEAD < len(order):
        node = order[own + 3 * _AHEAD]
        prefetch(a.first_option, node)
        prefetch(a.policy, node)
        prefetch(a.sense, node)
        prefetch(a.x, node)
        option = a.first_option[order[own + 2 * _AHEAD]]
        prefetch(a.first_edge, option)
        prefetch(a.reward, option)
        edge = a.first_edge[a.first_option[order[own + _AHEAD]]]
        prefetch(a.target, edge)
        prefetch(a.label, edge)


@inner
def _copy_in(a: Arrays, order: Ints, place: Ints, begin: int, end: int, b: Block) -> None:
    first_option, first_edge, target, label, chance, reward, sense, x, policy = a
    options = edges = 0
    for own in range(end - begin):
        _look_ahead(a, order, begin + own)
        node = order[begin + own]
        b.sense[own], b.x[own], b.policy[own] = sense[node], x[node], policy[node] - first_option[node] + options
        for option in range(first_option[node], first_option[node + 1]):
            fixed = reward[option] if len(reward) else 0.0
            for edge in range(first_edge[option], first_edge[option + 1]):
                other, weight = place[target[edge]] - begin, chance[label[edge]]
                if other >= 0:
                    b.target[edges], b.chance[edges] = other, weight
                    edges += 1
                else:
                    fixed += weight * x[target[edge]]
            b.fixed[options], b.first_edge[options + 1] = fixed, edges
            options += 1
        b.first_option[own + 1] = options


@inner
def _copy_out(a: Arrays, order: Ints, begin: int, end: int, b: Block) -> None:
    for own in range(end - begin):
        node = order[begin + own]
        a.x[node], a.policy[node] = b.x[own], b.policy[own] - b.first_option[own] + a.first_option[node]


@compiled_kernel
def copy_in(a: Arrays, order: Ints, place: Ints, begin: int, end: int, b: Block) -> None:
    """Copies the nodes `order[begin:end]` into a block. Edges to nodes that are solved become part of `fixed`."""
    _copy_in(a, order, place, begin, end, b)


@inner
def sweep(
    b: Block, size: int, stored: int, image: Floats, switching: int, margin: float, back: bool
) -> tuple[bool, float]:
    """Updates each node from its successors. The values of all but the first `stored` go to `image` instead of `x`.

    Returns whether a node has switched its option, and the largest relative change.
    """
    first_option, first_edge, target, chance, fixed, sense, x, policy = b
    switched, change = False, 0.0
    for place in range(size):
        node = size - 1 - place if back else place
        begin, end, current = first_option[node], first_option[node + 1], policy[node]
        if begin == end:
            continue
        if switching != BOTH and switching != sense[node]:
            begin, end = current, current + 1
        best, best_option, kept, scale = -np.inf, current, 0.0, 0.0
        for option in range(begin, end):
            worth = fixed[option]
            magnitude = abs(worth)
            # The last edges tend to lead farthest, to values that have been ready for longest.
            for edge in range(first_edge[option + 1] - 1, first_edge[option] - 1, -1):
                term = chance[edge] * x[target[edge]]
                worth += term
                magnitude += abs(term)
            if option == current:
                kept, scale = worth, magnitude
            if sense[node] * worth > best:
                best, best_option = sense[node] * worth, option
        if best - sense[node] * kept > margin * scale:
            kept, policy[node], switched = sense[node] * best, best_option, True
        if abs(kept - x[node]) > change * (scale + abs(kept)) + 1e-305:
            change = abs(kept - x[node]) / (scale + abs(kept) + 1e-305)
        if place < stored:
            x[node] = kept
        else:
            image[place - stored] = kept
    return switched, change


@compiled_kernel
def sweeps(b: Block, size: int, count: int, switching: int, tolerance: float) -> tuple[bool, float]:
    """Runs up to `count` sweeps of Gauss-Seidel value iteration, every fourth one backwards.

    It stops once nothing changes by more than the tolerance. Returns whether a node has switched its option, and the
    largest relative change in the last sweep.
    """
    switched, change = False, 0.0
    for done in range(count):
        has_switched, change = sweep(b, size, size, b.x, switching, NOISE, done % 4 == 3)
        switched |= has_switched
        if change <= tolerance and not has_switched:
            break
    return switched, change


@inner
def _jacobian(b: Block, size: int, cuts: int, slopes: Floats) -> None:
    """Row by row, how each node's value changes with the values of the cut nodes, under the present policy."""
    first_edge, target, chance, stored = b.first_edge, b.target, b.chance, size - cuts
    for node in range(size):
        option = b.policy[node]
        for cut in range(cuts):
            slope = 0.0
            for edge in range(first_edge[option + 1] - 1, first_edge[option] - 1, -1):
                other = target[edge]
                slope += chance[edge] * (slopes[other * cuts + cut] if other < stored else other - stored == cut)
            slopes[node * cuts + cut] = slope


@inner
def _fixed_point(slopes: Floats, at: int, cuts: int, step: Floats) -> None:
    """Solves (I - S) d = step in place, for the square S that starts at `at`. Such a matrix needs no pivoting."""
    for pivot in range(cuts):
        row = at + pivot * cuts
        # A policy on the way to the best may almost never leave. Any huge value then makes the next one better.
        leaving = max(1.0 - slopes[row + pivot], NOISE / 4)
        step[pivot] /= leaving
        for column in range(pivot + 1, cuts):
            slopes[row + column] /= leaving
        for lower in range(pivot + 1, cuts):
            weight = slopes[at + lower * cuts + pivot]
            if weight != 0.0:
                step[lower] += weight * step[pivot]
                for column in range(pivot + 1, cuts):
                    slopes[at + lower * cuts + column] += weight * slopes[row + column]
    for pivot in range(cuts - 1, -1, -1):
        for column in range(pivot + 1, cuts):
            step[pivot] += slopes[at + pivot * cuts + column] * step[column]


@inner
def next_switching(rounds: int, switching: int, switched: bool) -> int:
    """Says who may switch options in the next round of policy iteration: see `NEWTON_ROUNDS`."""
    return BOTH if rounds < NEWTON_ROUNDS or (switching == MINIMIZER and not switched) else MINIMIZER


@inner
def _newton(b: Block, size: int, cuts: int, room: Floats, switching: int, tolerance: float) -> None:
    """Solves a block by Newton's method on the values of its last nodes, which cut all its cycles.

    Given those values, one sweep gives every other value and new ones for them. Newton's method finds the fixed point
    of that piecewise linear map, which is policy iteration at the cost of a sweep or two for each round.
    """
    x, image, slopes = b.x, room[:MOST_CUTS], room[MOST_CUTS:]
    stored, margin, before = size - cuts, NOISE, np.inf
    for rounds in range(_ROUNDS):
        switched, _ = sweep(b, size, stored, image, switching, margin, False)
        error = 0.0
        for cut in range(cuts):
            value = image[cut]
            image[cut] -= x[stored + cut]
            error = max(error, abs(image[cut]) / (abs(value) + 1e-300))
        stable = not switched and switching == BOTH
        if not cuts or (stable and (error <= tolerance or (error < 1e-9 and error > before / 2))):
            break
        _jacobian(b, size, cuts, slopes)
        _fixed_point(slopes, stored * cuts, cuts, image)
        for cut in range(cuts):
            value = x[stored + cut] + image[cut]
            # What is left of a far too large guess is only rounding.
            x[stored + cut] = 0.0 if not rounds and abs(value) < 1e-12 * abs(image[cut]) else value
        if not np.isfinite(image[0]) or (stable and rounds > 30):
            break
        before, switching = np.inf if switched else error, next_switching(rounds, switching, switched)
        margin *= 1.2 if rounds > 50 else 1.0


@compiled_kernel
def solve_blocks(
    a: Arrays,
    order: Ints,
    place: Ints,
    first: Ints,
    cut_counts: Ints,
    b: Block,
    room: Floats,
    first_switching: int,
    tolerance: float,
) -> None:
    """Solves a run of blocks in order, each by Newton's method.

    A block starts from a value of the block before, which is often much like it.
    """
    guess = 0.0
    for block in range(len(cut_counts)):
        size, cuts = first[block + 1] - first[block], cut_counts[block]
        _copy_in(a, order, place, first[block], first[block + 1], b)
        if first_switching == BOTH:
            for node in range(size - cuts, size):
                b.x[node] = b.x[node] if b.x[node] else guess
        _newton(b, size, cuts, room, first_switching if cuts else BOTH, tolerance)
        _copy_out(a, order, first[block], first[block + 1], b)
        guess = b.x[size - 1] if cuts else guess
