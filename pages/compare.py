"""Entangled against disentangled codes."""

from aeviz.paths import SHIPPED
from aeviz.store.cards import read_card
from aeviz.ui.lecture.slides import Scene, Slide, Version, derivation, press, put, unlabelled, without_question

PAIRS = {"models": ["cats-beta", "threes-beta", "sprites-beta", "digits-beta", "heartbeats-beta"]}
FIT = r"\decoder{\mathbb{E}_q \log p_\theta(x \mid z)}"
RATE = r"\mathrm{KL}(q_\varphi \,\|\, p_\theta(z))"
WITHIN_BUDGET = rf"\mathrm{{subject\ to}} \quad \prior{{{RATE} < \delta}}"
LADDER = (
    "threes-beta-80",
    "threes-beta-20",
    "threes-beta-14",
    "threes-beta",
    "threes-beta-4",
    "threes-beta-2",
    "threes-vae",
)
MEASURES = [read_card(SHIPPED / name).measures for name in LADDER]
EACH_LATENT = tuple(step for held in range(5) for step in (put("held", held, 0), put("at", -1, 0.5), put("at", 1, 1.2)))
MOVE_A_CAUSE = without_question(
    "Drag each cause to one end, and count the bars that light.", put("x", -6, 1.5), put("rotation", 40, 1.5)
)

SLIDE = Slide(
    menu="Compare",
    title="One slider, two codes",
    formula=rf"\loss{{L}} = -{FIT} + \prior{{\beta\, {RATE}}}",
    scenes=(
        Scene(
            widget="latents",
            tab="Drag",
            idea="One slider moves one {code|latent} of each model. Under each picture is what that changes.",
            predict="Does every latent mean one thing, in both models?",
            choices=("In both", "In one only", "In neither"),
            try_this="Drag the slider from end to end, then take each of the other latents.",
            answer="In one only. A {disentangled|disentangled} latent changes one thing; an {entangled|entangled} one "
            "changes several at once.",
            show_me=EACH_LATENT,
            needs=("map", unlabelled),
            any_kind=True,
            given=PAIRS,
            versions={
                "cats-beta": Version(),
                "threes-beta": Version(),
                "other": without_question(
                    "Drag the slider from end to end, then take each of the other latents.",
                    *EACH_LATENT,
                    idea="One slider moves a {code|latent} of the right model, and the one most like it in the left.",
                ),
            },
        ),
        Scene(
            widget="match",
            tab="Match the cat",
            title="Match the cat",
            idea="Reach the target with one model's sliders, then with the other's. Each drag is one move.",
            predict="Five things differ. How many moves will each model take?",
            choices=("Five each", "Five, and many more", "Many each"),
            try_this="Match it with each model, or let it play.",
            answer="About five when {disentangled|each slider fixes one thing}. When they are {entangled|entangled}, "
            "fixing one thing breaks another.",
            show_me=(put("side", 1, 0), press("Let it play", 1), put("side", 0), press("Let it play")),
            needs=("draw", "map", unlabelled, lambda model: model["shape"][0] == 3),
            given=PAIRS,
            versions={
                "cats-beta": Version(),
                "other": without_question("Match it with each model, or let it play.", press("Let it play")),
            },
        ),
        Scene(
            widget="factors",
            tab="Causes",
            title="One cause, two codes",
            idea="Now go the other way: change one true cause, and see which {code|latents} notice.",
            predict="On the right, fur moves one latent. How many will the smile move?",
            choices=("One", "Several", "None"),
            try_this="Drag the smile to one end, then the ears.",
            answer="One, as does every cause in a {disentangled|disentangled} code. An {entangled|entangled} code "
            "spreads each over several.",
            show_me=(put("smile", 0.95, 1.5), put("smile", 0.95, 1), put("ears", 0.95, 1.5)),
            needs=("map", unlabelled),
            any_kind=True,
            given={**PAIRS, "starts": {"fur": 0.1, "x": 4.8}},
            versions={
                "cats-beta": Version(),
                "cats": without_question("Drag the smile to one end, then the ears.", put("smile", 1), put("ears", 1)),
                **dict.fromkeys(("threes", "threes-100", "sprites"), MOVE_A_CAUSE),
                "other": without_question(
                    "Step through the test examples, and see which bars follow.",
                    put("index", 12, 4),
                    title="One example, two codes",
                    idea="The bars are the {code|code} that each model gives one example.",
                ),
            },
        ),
        Scene(
            widget="admitted",
            tab="Why",
            title="One factor at a time",
            idea="This is the run that trained the β-VAE of cats. {prior|β}, the price of a nat, starts high and "
            "falls.",
            predict="Three factors are in so far. Will the last two have to share a latent?",
            choices=("Yes, they share one", "No, each gets its own"),
            try_this="Scrub from the start of training to its end.",
            answer="No. Each comes in once β falls below its worth, finds the used latents taken, and gets a free one.",
            show_me=(put("moment", 0, 0.3), put("moment", 22, 7)),
            given={"study": "cats-run", "opens_at": 4},
        ),
        derivation(
            "lagrangian",
            "Derive β",
            "Where β comes from",
            "Ask for the best {decoder|reconstruction} that a {prior|budget of δ nats} can buy.",
            (rf"&\max\; {FIT} \\ &{WITHIN_BUDGET}", "Rebuild well, but keep the code cheap."),
            (
                rf"\mathcal{{F}} = \;&{FIT} \\ &- \prior{{\beta\, ({RATE} - \delta)}}",
                "The Lagrangian: {prior|β} is the price of going over the budget.",
            ),
            (
                rf"\mathcal{{F}} \geq {FIT} - \prior{{\beta\, {RATE}}}",
                "β and δ are at least 0, so dropping βδ can only lower it.",
            ),
            (rf"\loss{{L}} = -{FIT} + \prior{{\beta\, {RATE}}}", "Its negative is the β-VAE loss."),
            widget="lagrangian",
            given={"trained": [{"kl": each["kl"].value, "fit": -each["distortion"].value} for each in MEASURES]},
            predict="Which β gives the ordinary VAE back?",
            choices=("β = 0", "β = 1", "β → ∞"),
            answer="β = 1, where this is the negative ELBO. A higher β stands for a tighter budget.",
        ),
        Scene(
            widget="budget",
            tab="Budget δ",
            title="A budget of nats",
            formula=rf"\max\; {FIT} \quad {WITHIN_BUDGET}",
            idea="Each budget {prior|δ} picks the best of several trained models.",
            predict="With 5 nats to spend, will the code still hold all four factors?",
            choices=("Yes, each a little less", "No, one goes altogether"),
            try_this="Lower δ to 5 nats, and see which row stops changing.",
            answer="No. The rest blur, but size, which changes the picture least, goes: its latent switches off.",
            show_me=(put("delta", 5, 3),),
            # A model whose β was scheduled has no one price per nat.
            needs=("posterior", "map", unlabelled, lambda model: model["recipe"].get("beta_start", 0) is None),
            any_kind=True,
            given={"models": ["threes-beta", "digits-beta"]},
            versions={
                "threes-beta": Version(),
                "other": without_question("Lower δ slowly, and watch the nats of each row.", put("delta", 0, 4)),
            },
        ),
        Scene(
            widget="rotate",
            tab="Rotate",
            title="Turn the axes",
            formula=r"\code{z' = R\, z} \qquad \prior{p(z') = p(z)}",
            idea="The {prior|prior} is round, so turning two {code|latent axes} changes no sample and no likelihood.",
            predict="Is the code still disentangled at 45°? And at 90°?",
            choices=("At both", "Only at 45°", "Only at 90°", "At neither"),
            try_this="Turn to 45°, then on to 90°, and read the rows' names.",
            answer="Only at 90°, where the two have swapped places. At 45° each axis changes both things.",
            show_me=(put("angle", 45, 1.5), put("angle", 45, 1.5), put("angle", 90, 1.5)),
            needs=("map", unlabelled, lambda model: model["recipe"]["latents"] >= 2),
            any_kind=True,
            given=PAIRS,
            versions={
                "cats-beta": Version(),
                "threes-beta": Version(),
                "other": without_question(
                    "Turn to 45°, then on to 90°, where the two rows have swapped.",
                    put("angle", 45, 2),
                    put("angle", 90, 2),
                    idea="Turning two {code|latent axes} changes what each one does, but not what the model can draw.",
                ),
            },
        ),
        Scene(
            widget="scores",
            tab="Scores",
            title="On every seed?",
            idea="One lucky run proves little, so each recipe was trained with seven seeds. A dot is one run.",
            predict="Does the worst β-VAE of cats still beat the best plain VAE?",
            choices=("Yes", "No"),
            try_this="Read the factors moved, then pick MIG.",
            answer="Yes, on the cats, which were designed to part. On the sprites two of seven β-VAEs fail.",
            show_me=(put("score", "factors_moved"), put("score", "mig")),
            needs=("map", unlabelled),
            any_kind=True,
            given=PAIRS,
            versions={
                "cats-beta": Version(),
                **dict.fromkeys(
                    ("threes-beta", "sprites-beta"), without_question("Read the MIG, then pick other scores.")
                ),
                "other": without_question(
                    "Pick a score, and read what it means.",
                    title="The scores",
                    idea="What was measured on the test data. One run proves little: another seed may score otherwise.",
                ),
            },
        ),
    ),
    detail=(
        "The cats were drawn for this page, and designed so that their five factors can part: each changes a very "
        "different amount of the picture. The threes and the sprites are harder. The sprites have the factors and "
        "level counts of dSprites, but are drawn by aeviz at 32×32, so their scores do not compare with published "
        "ones.",
        "The two models of a shipped pair have the same network, data and steps, differ only in β, and see no factor. "
        "Each model of cats is the median of seven seeds. For the threes and the sprites the β-VAE on show is the best "
        "of seven.",
        "What a latent changes is read off the decoded pictures, by a small network that learned from the true data. A "
        "factor counts if it changes by more than a fifth of its range while the latent goes from its 5% to its 95% "
        "quantile.",
        "A side is headed Disentangled if its MIG is at least 0.3, leads by at least 0.15, and it moves fewer factors. "
        "The left model's latents are matched to the right one's by correlation, which gives each slider the left "
        "model's best showing; the slider has the right one's name. A bar is lit if it is at least 0.4 of the longest, "
        "once that has reached 0.25.",
        "In Match the cat a factor is met within a tenth of its range. Let it play takes the factor that is furthest "
        "off, and the slider that changes it most, for up to 20 moves.",
        "δ picks among trained models, each with a fixed β. To learn β as the multiplier that holds KL at δ, run: "
        "aeviz train threes-beta --set delta=7",
    ),
)
