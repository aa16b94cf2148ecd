"""Stores equal programs of steps only once. Most steps differ only in where their exits lead."""

from __future__ import annotations

import numpy as np

from markovlang.engine.native.hashing import hash_of, same
from markovlang.engine.native.words import Words
from markovlang.model.graph import Ints
from markovlang.model.tape import Programs
from markovlang.runtime.kernels import compiled_kernel


def interned(listed: Programs) -> Programs:
    """Gives programs in which equal ones share their words. Those that are `listed` must lie one after the other."""
    count = len(listed.first_word) - 1
    code, weights = np.empty_like(listed.code), np.empty_like(listed.weights)
    shared = Programs(np.empty(count, np.int32), np.empty(count, np.int32), code, weights)
    seen = np.full(2 << count.bit_length(), -1, np.int32)
    words, weighted = _intern(listed, listed.weights.view(np.int64), shared, seen)
    return shared._replace(code=code[:words].copy(), weights=weights[:weighted].copy())


@compiled_kernel
def _intern(listed: Programs, bits: Words, shared: Programs, seen: Ints) -> tuple[int, int]:
    """Copies each program that is new. `seen` is a hash table of those. Returns their numbers of words and weights."""
    first_word, first_weight, code, weights = listed
    words = weighted = 0
    for program in range(len(first_word) - 1):
        at, weight_at = first_word[program], first_weight[program]
        length, weight_count = first_word[program + 1] - at, first_weight[program + 1] - weight_at
        slot = hash_of(code, at, at + length) + hash_of(bits, weight_at, weight_at + weight_count)
        slot &= len(seen) - 1
        while seen[slot] >= 0:
            twin = seen[slot]
            is_alike = first_word[twin + 1] - first_word[twin] == length and same(
                code, first_word[twin], code, at, length
            )
            # Equal code has equally many weights.
            if is_alike and same(bits, first_weight[twin], bits, weight_at, weight_count):
                break
            slot = slot + 1 & len(seen) - 1
        twin = seen[slot]
        if twin >= 0:
            shared.first_word[program], shared.first_weight[program] = (
                shared.first_word[twin],
                shared.first_weight[twin],
            )
            continue
        seen[slot], shared.first_word[program], shared.first_weight[program] = program, words, weighted
        for place in range(length):
            shared.code[words + place] = code[at + place]
        for place in range(weight_count):
            shared.weights[weighted + place] = weights[weight_at + place]
        words, weighted = words + length, weighted + weight_count
    return words, weighted
