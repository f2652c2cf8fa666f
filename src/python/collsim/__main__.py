"""Starts the program `collsim`."""

import os
import sys

from collsim._place import PREFIX


def main() -> None:
    os.execv(PREFIX / "bin/collsim", ["collsim", *sys.argv[1:]])


if __name__ == "__main__":
    main()
