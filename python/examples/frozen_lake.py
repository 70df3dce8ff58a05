"""Races two policies for FrozenLake, whose ice sends two steps in three sideways."""

import maze_lab

ACTIONS = {"<": 0, "v": 1, ">": 2, "^": 3}

# Each policy is an arrow for each cell, row by row. The one heads for the goal, and the other keeps away from holes.
BOLD = "v>v<" + "v<v<" + ">vv<" + "<>><"
CAREFUL = "<^^^" + "<<<<" + "^v<<" + "<>v<"


def race() -> maze_lab.Results:
    bold = maze_lab.episode_return("FrozenLake-v1", lambda cell: ACTIONS[BOLD[cell]])
    careful = maze_lab.episode_return("FrozenLake-v1", lambda cell: ACTIONS[CAREFUL[cell]])
    return maze_lab.race({"bold": bold, "careful": careful}, goal="max")


if __name__ == "__main__":
    print(race())
