"""For a Streamlit script, in `pages/` or of your own: the visitor's models, her digit, and the lecture's scenes.

model = kit.pick_model(can="digits")
st.image(kit.picture(model.reconstruct(kit.current_digit()[None])))
"""

from aeviz.ui.hosts.streamlit.kit import current_digit, models, pick_item, pick_model, picture, scene

__all__ = ["current_digit", "models", "pick_item", "pick_model", "picture", "scene"]
