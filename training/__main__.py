"""Train the block classifier on labelled folders, and print its cross-validated scores."""

import argparse
from pathlib import Path

from threadpoolctl import threadpool_limits

from sitefold._extract.choose.classifier.model import SHIPPED_FILE
from training.examples import examples_of
from training.fit import fit_model
from training.labelled import load
from training.validate import cross_validate, report


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="each has html/ and ground-truth/")
    parser.add_argument("--output", type=Path, default=SHIPPED_FILE, help="where the model goes")
    parser.add_argument("--folds", type=int, default=5, help="0 skips cross-validation")
    args = parser.parse_args()
    if args.folds < 0 or args.folds == 1:
        parser.error("--folds must be 0, or 2 or more")

    pages = [page for folder in args.folders for page in load(folder)]
    examples = [example for page in pages for example in examples_of(page)]
    fit_model(examples).save(args.output)
    print(f"Wrote {args.output}, from {len(pages)} labelled pages.", flush=True)
    if args.folds:
        results = cross_validate(pages, examples, args.folds)
        for folder in args.folders:
            own = [result for result in results if result.page.source == folder]
            print(f"\n{folder}, {args.folds} folds by host", *report(own), sep="\n")


if __name__ == "__main__":
    # Sums taken across threads differ from run to run.
    with threadpool_limits(1):
        main()
