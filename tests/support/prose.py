"""Invented text that differs for each seed."""

import random


def prose(seed, words=60):
    chance = random.Random(str(seed))
    syllables = [one + other for one in "bdfgklmnprst" for other in "aeiou"]
    text = " ".join("".join(chance.choices(syllables, k=3)) for _ in range(words))
    return f"{text.capitalize()}."


def paragraph(seed, words=60):
    return f"<p>{prose(seed, words)}</p>"
