"""`python -m placeopt`."""

from placeopt.cli import main

if __name__ == "__main__":
    main(prog_name="placeopt")
