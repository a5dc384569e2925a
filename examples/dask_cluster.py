"""Solve a stream of problems on a local Dask cluster. Needs the dask extra."""

from distributed import Client

import placeopt

if __name__ == "__main__":
    jobs = (([f"guest orders {drink}", f"guest drinks {drink}"], [f"host pours {drink}"]) for drink in ("tea", "wine"))
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        for result in placeopt.Solver().solve_many(jobs, executor=client.get_executor(), workers=2):
            print(result.script)
