name: Tenzi for two, with twelve dice
players: 2
params: {n: 12}
state:
  held: {start: 0, per: player}
transitions:
  throw: |
    let dice = [roll(d6) for i in 1..n - held[me]]
    if held[me] == 0: held[me] = max(count(dice, f) for f in 1..6)
    else: held[me] += count(dice, 6)
    end turn
terminal:
  done: {when: "held[me] == n", winner: me}
questions: {First: P(winner == p1)}
