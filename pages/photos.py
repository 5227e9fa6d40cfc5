"""The autoencoder inside an image generator: convolutional, with a code that is itself a small picture."""

from aeviz.ui.lecture.slides import Scene, Slide, press, put

SLIDE = Slide(
    menu="Photos",
    title="The code is a small picture",
    formula=r"\code{z} = \encoder{g_\varphi}(\data{x}) \qquad \data{\hat{x}} = \decoder{f_\theta}(\code{z})",
    scenes=(
        Scene(
            widget="photo",
            tab="Round trip",
            formula=r"\loss{\text{PSNR}} = -10 \log_{10} \, \text{mean}\,(\data{x} - "
            r"\decoder{f_\theta}(\encoder{g_\varphi}(\data{x})))^2",
            idea="Image generators work on a {code|code} like this one: a grid of cells with a few channels each. The "
            "shipped {encoder|encoder} never saw this photo.",
            predict="Most of the numbers are gone. What suffers most on the way back?",
            choices=("Large patches of colour", "Fine detail, such as eyes", "Everything alike"),
            try_this="Take each photo, or upload your own, and find where the error glows.",
            answer="Fine detail. Whatever is smaller than a cell must be guessed, which is why a round trip changes a "
            "small face.",
            show_me=(put("photo", "coffee", 1.5), put("photo", "admiral", 1.5), put("photo", "astronaut")),
            needs=("spatial",),
        ),
        Scene(
            widget="photo-cell",
            tab="One cell",
            title="What one cell sees and paints",
            idea="Each cell of the {code|code} stands over one square of the photo. The light shows what it "
            "{encoder|sees} and what it {decoder|paints}.",
            predict="Does a cell deal only with its own square?",
            choices=("Yes, like a tile", "No, it reaches into its neighbours"),
            try_this="Drag the cell from the face to the plain backdrop, and watch the light.",
            answer="No. Each convolution widens its reach, so cells overlap. That is why no grid of tiles shows in the "
            "picture.",
            show_me=(put("at", [0.45, 0.2], 1), put("at", [0.62, 0.2], 1.5), put("at", [0.3, 0.68], 2)),
            needs=("spatial",),
        ),
        Scene(
            widget="photo-paint",
            tab="Paint",
            title="Paint on the code",
            idea="The brush writes one value into one channel of the {code|code}. The {decoder|decoder} has to make a "
            "picture of it.",
            predict="You paint a stripe on one channel. Where does the picture change?",
            choices=("Along the stripe", "All over", "Nowhere"),
            try_this="Paint on each channel in turn, on the code or on the picture.",
            answer="Along the stripe: a place in the code is a place in the picture. What appears there depends on the "
            "channel.",
            show_me=(
                press("Paint a stripe"),
                *(s for c in (1, 2, 3) for s in (put("channel", c), press("Paint a stripe"))),
            ),
            needs=("spatial",),
        ),
        Scene(
            widget="photo-slide",
            tab="Slide",
            title="Slide a whole channel",
            formula=r"\decoder{f_\theta}(\code{z + a \, e_c})",
            idea="Nobody told the {code|channels} what to mean. Add the same amount to every cell of one, and see what "
            "it has come to do.",
            predict="Will a channel turn out to be something like a smile, or an age?",
            choices=("Yes, each is a thing in the photo", "No: light, colour and texture"),
            try_this="Slide each channel both ways.",
            answer="No. A channel means the same in every cell, so it holds what any square can have: light, colour "
            "and texture.",
            show_me=(
                put("amount", 1.5, 1.2),
                put("amount", -1.5, 1.8),
                *(put("channel", channel, 1.2) for channel in (1, 2, 3)),
            ),
            needs=("spatial",),
        ),
        Scene(
            widget="photo-swap",
            tab="Swap",
            title="Blend two codes",
            formula=r"\decoder{f_\theta}(\code{(1 - m)\, z_a + m\, z_b})",
            idea="Inside the disc, the cells come from another photo's {code|code}. Editing tools repaint a region in "
            "this way.",
            predict="Blend two whole codes halfway. Does one photo bend into the other, as digits did?",
            choices=("Yes, into something between", "No, there are two ghosts"),
            try_this="Drag the disc about. Then make it cover all, and lower the blend to a half.",
            answer="Two ghosts, much as with pixels. This code knows places, but not what is in the photo.",
            show_me=(put("at", [0.6, 0.6], 1.5), put("size", 1, 1.2), put("amount", 0.5, 1.5)),
            needs=("spatial",),
        ),
        Scene(
            widget="photo-mirror",
            tab="Mirror",
            title="Mirror the code",
            formula=r"\decoder{f_\theta}(\encoder{g_\varphi}(M \data{x})) \qquad "
            r"\decoder{f_\theta}(M \encoder{g_\varphi}(\data{x}))",
            idea="The {code|code} looks like a small copy of the photo. So mirroring it should mirror the picture.",
            predict="What will the decoder draw from the mirrored code?",
            choices=("The mirrored photo", "The mirrored photo, with broken edges", "Noise"),
            try_this="Mirror sideways, then upside down, and compare the edges.",
            answer="Broken edges. The cells change places, but what each says about its own left and right is not "
            "turned round.",
            show_me=(put("way", "over", 2), put("way", "sideways")),
            needs=("spatial",),
        ),
        Scene(
            widget="photo-prior",
            tab="The prior",
            title="Why it needs diffusion",
            formula=r"\code{z_t} = \sqrt{1 - t^2}\; \code{z} + t\, \noise{\varepsilon}, \quad "
            r"\noise{\varepsilon} \;\sim\; \prior{\mathcal{N}(0, I)}",
            idea="For digits, a draw from the {prior|prior} decoded to a new digit. This model is a VAE too.",
            predict="What does a draw from the prior decode to here?",
            choices=("A new photo", "A blurry average photo", "Noise"),
            try_this="Raise the noise to 100%, which is the prior. Then walk back: that is the job of diffusion.",
            answer="Noise. The prior draws each cell alone, while the cells of a photo agree. Diffusion learns "
            "how they do.",
            show_me=(put("t", 1, 3), *[press("Draw ε again")] * 2),
            needs=("spatial",),
        ),
    ),
    detail=(
        "The shipped model has the shape of Stable Diffusion's code: 4 channels, and a cell for every 8 × 8 pixels. It "
        "has 121,000 weights where that has 84 million, and it learned from squared error alone, so it blurs what the "
        "large one invents.",
        "Your photo is cut to its middle square and shrunk to 256 pixels. With the shipped model it never leaves the "
        "browser, and no link holds it.",
        "Both baselines get as many numbers as the code has. Bicubic shrinks the photo and enlarges it again. Patch "
        "PCA keeps the first principal components of each square; they are fitted to the photo on show, in its favour.",
        "What a cell sees is the gradient of the sum of its channels. What it paints is the change when 1 is added to "
        "each of them. Both are shown as a fourth root, so that faint parts can be seen.",
        "A model from Hugging Face runs on the server, at 128 pixels if that has no GPU. While it works, a linear map "
        "from channels to colours, fitted to the photos that it has encoded, stands in for it.",
        "The samples: Eileen Collins (NASA) and Grace Hopper (US Navy), public domain; a cat by Stefan van der Walt "
        "and coffee by Rachel Michetti, CC0.",
    ),
)
