"""The parts of `columns`: a placement as one chain for each gap, which together hold each new event once."""
