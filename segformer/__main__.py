"""`python -m segformer` is the same as the `segformer` command."""

from segformer.cli.main import main

if __name__ == "__main__":
    main()
