"""One module for each construct: generators' markup in, plain HTML out."""
