"""The k-sparse autoencoder on a language model's activations."""

from aeviz.ui.lecture.slides import Scene, Slide, press, put, without_question

ROUNDS = (press("Reveal", 2.5), *(press("Another pair", 1.5), press("Reveal", 2)) * 2)

SLIDE = Slide(
    menu="Words",
    title="Now a word goes in",
    formula=r"\code{z = \mathrm{top}_k}(\encoder{W} \data{x} + \encoder{b}) \qquad \decoder{\hat{x} = D} \code{z} "
    r"\decoder{+ c}",
    scenes=(
        Scene(
            widget="sentence",
            tab="A sentence",
            idea="Inside a language model, each word is {data|a list of numbers}. The k-sparse autoencoder rewrites "
            "it as {code|a few features} out of thousands.",
            predict="Nobody told it what any word means. What will one feature fire for?",
            choices=("Exactly one word", "Words of a like meaning", "Words at random"),
            try_this="Pick a word, then its first feature, and read the passages.",
            answer="Often for words of a like meaning: the feature of “evening” fires for nights "
            "and days of the week too.",
            show_me=(put("word", 1, 1.5), put("feature", 432, 1)),
            versions={"other": without_question("Pick a word, then one of its features. Type a sentence of your own.")},
        ),
        Scene(
            widget="intruder",
            tab="Neuron or feature",
            title="Find the intruder",
            idea="A {data|raw neuron} is one of the layer's own numbers. It and the {code|feature} are both picked at "
            "random. Three passages excite each one most; the fourth is another's.",
            predict="On which side will you spot the intruder more often?",
            choices=("The neuron", "The feature", "No difference"),
            try_this="Pick the passage that does not belong, on each side. Play five pairs.",
            answer="The feature. Some neurons have a theme, but most take part in unrelated things, and are a jumble.",
            show_me=ROUNDS,
            given={"kinds": ["neurons", "features"]},
            versions={"other": without_question("Pick the passage that does not belong, on each side.", *ROUNDS)},
        ),
        Scene(
            widget="intruder",
            name="untrained",
            tab="A random network",
            title="Do not be fooled",
            idea="The same dictionary was trained on {noise|a network with random weights}, which knows no English. "
            "Whatever looks like meaning there comes from the text alone.",
            predict="Will the random network's features look meaningful too?",
            choices=("No, they are noise", "Many will, by repeating a word", "Yes, with as much meaning"),
            try_this="Play a few pairs. Then choose passages on different words, and play again.",
            answer="Many will, by repeating a word. Only the trained network joins different words of one meaning.",
            show_me=(press("Reveal", 2.5), put("places", "varied", 1.5), press("Reveal", 2)),
            given={
                "kinds": ["random", "features"],
                "titles": {"features": "A feature of the trained network"},
                "firstSeed": 1000,
            },
            versions={"other": without_question("Play a few pairs, then again with passages on different words.")},
        ),
        Scene(
            widget="lookup",
            tab="Search",
            title="Look one up, and name it",
            idea="A {code|feature} has only a number until somebody reads its passages. A name is a guess: test it "
            "across the feature's range.",
            predict="Will a feature's weak passages fit its name as well as its strong ones?",
            choices=("Just as well", "Less well", "Better"),
            try_this="Search for “marriage”, and read the passages from top to bottom. Give the feature a name.",
            answer="Less well. The strongest passages flatter a feature, and most of its firings are weak.",
            show_me=(put("word", "marriage", 1.5),),
            given={"word": "letter"},
            versions={"other": without_question("Search for a word of your text, and give its feature a name.")},
        ),
        Scene(
            widget="steer",
            tab="Steer",
            title="Turn a feature up",
            formula=r"\data{x} \leftarrow \data{x} + \code{a} \, \decoder{D_j}",
            idea="Add a feature's {decoder|direction} to {data|every word's numbers} while the model writes. Both "
            "texts use the same random draws, so the feature is all that differs.",
            predict="What happens to the text as a feature is turned up and up?",
            choices=("Nothing", "It gains the topic, then falls apart", "It gets better and better"),
            try_this="Step the feature from 0× up to 2×, and read the right-hand text at each step.",
            answer="It gains the topic, then falls apart. Far past its peak, the model has never met such numbers.",
            show_me=tuple(put("strength", strength, 2.5) for strength in (0.5, 1, 1.5, 2)),
            versions={"other": without_question("Turn a feature up. Then begin the text in your own words.")},
        ),
    ),
    detail=(
        "The shipped dictionary is a recording: layer 3 of distilgpt2 (Hugging Face, Apache 2.0) reading Jane Austen's "
        "Pride and Prejudice. Nothing here runs that model, and the names that its features come with are "
        "model-labelled. To make your own and run it live: aeviz words distilbert/distilgpt2 novel.txt",
        "A “neuron” is one of the numbers that the layer passes on, less its mean. Each passage of 64 tokens is read "
        "behind a start token, which takes the huge activations that a first position gets, and is left out.",
        "Promoted words are those of the text whose scores the feature's direction would raise most, if the later "
        "layers left it alone. One with a hyphen continues a word.",
        "The dictionary follows Gao et al. (2024), and the random network Heap et al. (2025). In the game, every unit "
        "with three passages is equally likely to be picked.",
    ),
)
