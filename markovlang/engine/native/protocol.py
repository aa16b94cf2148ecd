"""What the compiled rules, the search kernel and the Python driver agree on."""

# Why a run of the rules, or of the search, came back.
DONE, MISTAKE, TOO_WIDE, TOO_LONG, SCRATCH_FULL, OUTPUT_FULL, TABLES_FULL, PAUSED, CACHE_FULL = range(9)

# The words of the context that the rules are given.
INPUT, OUTPUT, OUTPUT_END, SCRATCH, SCRATCH_END, MEMO, HOST, HOST_RESULT, OWNER, WRITTEN, SUM_LOST = range(11)
CACHE, CACHE_MASK, CACHE_FREE, CACHE_END, CREDITS, CONDENSED = range(11, 17)
CONTEXT_WORDS = 24

# The words of one record of output. The gains follow, then a spare word, then the key of the node arrived at.
SIZE, OPTION, CHANCE, GAINS = range(4)

# What the compiled code asks of Python, for numbers that outgrow a word.
ADD, MULTIPLY, DIVIDE, COMPARE, FLOOR, POWER, FRACTION, WHOLE, FOREIGN = range(1, 10)
BY_NAME = {name: 10 + place for place, name in enumerate(("factorial", "comb", "exp", "ln", "log", "real_power"))}
"""The operations that are always left to Python. Their results are remembered too."""
MEMO_ROWS = 1 << 16
