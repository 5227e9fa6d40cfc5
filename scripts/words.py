"""Ship the recording of a dictionary, with names for some of its features.

    aeviz words distilbert/distilgpt2 pride-and-prejudice.txt --name austen
    python -m scripts.words austen

The text is the dataset `prideprejudice` of the R package janeaustenr 1.0.0, a line for each entry.
"""

import sys

from aeviz.files import write_file
from aeviz.store.cards import find_model
from aeviz.words.recordings import RECORDING, SHIPPED_RECORDING, packed, read_recording

# Model-labelled: a language model wrote them from the passages. Each has the word that excites its feature most.
NAMES = {
    32: ("money", "money, and the want of it"),
    76: ("letter", "letters"),
    220: ("laugh", "laughing"),
    259: ("step", "steps"),
    274: ("cried", "crying"),
    400: ("carriage", "carriages and horses"),
    420: ("accuse", "blaming"),
    432: ("Sunday", "evenings and weekends"),
    630: ("marry", "marrying"),
    693: ("surprise", "surprise"),
    895: ("Wednesday", "days of the week"),
    931: ("dinner", "meals"),
    983: ("beaut", "beauty"),
    1117: ("extraordinary", "out of the ordinary"),
    1249: ("door", "doors and windows"),
    1321: ("ill", "illness"),
    1335: ("Colonel", "the army"),
    1394: ("cold", "cold weather"),
    1610: ("admitted", "admitting"),
    1644: ("sister", "relatives"),
    1741: ("courage", "courage and pride"),
    1754: ("book", "books"),
}


def main(model: str) -> None:
    recording = read_recording(find_model(model) / RECORDING)
    for feature, (word, _) in NAMES.items():
        position = recording["features"]["strongest"][feature][0][0]
        if (found := recording["vocabulary"][recording["tokens"][position]].strip()) != word:
            sys.exit(f"Feature {feature} now fires most for {found!r}, not {word!r}. Name the features again.")
    write_file(SHIPPED_RECORDING, packed(recording | {"names": {each: name for each, (_, name) in NAMES.items()}}))


if __name__ == "__main__":
    main(*sys.argv[1:])
