"""Your own numbers: a score for each link, a score for the whole script, or a bare matrix."""

import numpy as np

import placeopt
from placeopt.optimizer import Problem, optimize

TENSION = {"calm": 0, "rumour": 1, "quarrel": 2, "duel": 3, "war": 4}
script, events = ["calm", "quarrel", "war"], ["duel", "rumour"]

rising = placeopt.LinkEvaluator(lambda a, b: -abs(TENSION[b] - TENSION[a] - 1))
print(placeopt.solve(script, events, evaluator=rising).script)

late_duel = placeopt.ScriptEvaluator(lambda story: story.index("duel") - story.index("rumour"))
print(placeopt.solve(script, events, evaluator=late_duel, strategy="ga").script)

solution = optimize(Problem.from_matrix(np.random.default_rng(0).random((30, 30)), n=20))
print(solution.status, solution.order)
