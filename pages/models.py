"""Every model's card, samples and learning curves.

This is a plain Streamlit script. Copy it to another name in this folder, and the copy is in the menu.
"""

import streamlit as st

from aeviz import plots
from aeviz.store.library import damage_of
from aeviz.ui import kit
from aeviz.ui.hosts.streamlit.examples import show_examples
from aeviz.ui.hosts.streamlit.models_page import manage, pick_own_first

st.header("Every model, and how it was made", anchor=False)
about, pictures = st.columns(2, gap="large")

with about:
    item = pick_own_first(otherwise="cats-beta")
    card, can = item.card, item.summary["can"]
    split, nouns = "test" if card.data.held_out else "training", f"{card.kind.noun}s"
    # st.text shows a user's own words as they are, where Markdown would interpret them.
    st.text(f"{card.recipe.label} · {card.recipe.latents} latents · {card.parameters:,} weights")
    st.text(f"Measured on {card.data.test_images:,} {split} {nouns} of {card.data.name}. {card.data.credit}")
    for warning in card.warnings:
        st.warning(warning)
    figures = [
        {"figure": name, "value": f"{each.value:.4g}", "unit": each.unit} for name, each in card.measures.items()
    ]
    st.dataframe(figures, hide_index=True, height=250)
    with st.expander("Recipe"):
        st.json(item.summary["recipe"])
    manage(item.name)

with pictures:
    if "run" not in can:
        st.info("Its networks are your own code. To see it here: `aeviz.show(aeviz.load(name, networks=…))`.")
    elif item.folder and damage_of(item.folder, with_names=False):
        st.error("Its files are damaged, so it cannot be run.")
    else:
        model = item.model()
        st.subheader("Samples from the prior" if "posterior" in can else f"Test {nouns}, rebuilt", anchor=False)
        show_examples(item.samples(24), card.kind)
        if "digits" in can:
            pad, rebuilt = st.columns(2)
            with pad:
                digit = kit.current_digit()
            with rebuilt:
                picture = kit.picture(model.reconstruct(digit[None]))
                st.image(picture, "Your digit, rebuilt by this model", alt="The reconstruction")

if card.history:
    st.subheader("Learning curves", anchor=False)
    st.plotly_chart(plots.learning_curves(card))

if "kl" in card.measures:
    st.subheader("Rate against distortion", anchor=False)
    st.text(f"The VAEs of the same {nouns} and the same likelihood. Lower and further left is better.")
    alike = {
        name: other.card
        for name, other in kit.models().items()
        if other.summary["dataKey"] == item.summary["dataKey"]
        and "kl" in other.card.measures
        and other.card.measures["distortion"].unit == card.measures["distortion"].unit
    }
    st.plotly_chart(plots.rate_distortion(alike, item.name))
