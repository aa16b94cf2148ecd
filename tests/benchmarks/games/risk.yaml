name: A battle in Risk
params: {a: 300, d: 300}
state: {attackers: a, defenders: d}
transitions:
  fight: |
    let red = reversed(sorted(roll(d6) for i in 1..min(3, attackers)))
    let white = reversed(sorted(roll(d6) for i in 1..min(2, defenders)))
    for i in 0..min(len(red), len(white)) - 1:
      if red[i] > white[i]: defenders -= 1
      else: attackers -= 1
terminal: {conquered: defenders == 0, held: attackers == 0}
questions: {The attacker wins: P(conquered)}
