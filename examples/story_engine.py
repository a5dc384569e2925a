"""A story system offers events, states a rule, and falls back on the next best placement."""

import placeopt

solver = placeopt.Solver()
quest = ["knight leaves castle", "knight finds cave", "knight fights dragon", "knight returns home"]
offers = ["dragon dies", "knight draws sword", "dentist fills tooth", "king rewards knight"]

result = solver.solve(quest, offers, rules=[placeopt.Before("knight finds cave", "knight draws sword")], top=2)
for alternative in result.alternatives:
    print(f"{alternative.score:.2f}", " > ".join(alternative.script))
for rejected in result.rejected:
    print("rejected:", rejected.text)
