"""Write the shipped models' t-SNE maps that are missing: `python -m scripts.projections`."""

from aeviz.files import write_file
from aeviz.ui.features.models.catalog import Catalog
from aeviz.ui.features.models.projections import projected, shipped_tsne
from aeviz.ui.server.settings import Settings
from aeviz.ui.server.state import Server

server = Server(Settings(is_private=True))
for entry in server.state(Catalog).shipped.values():
    if "codes" in server.course().scenes_for(entry.summary) and not shipped_tsne(entry.card).exists():
        write_file(shipped_tsne(entry.card), projected(entry.preview_codes(), "tsne"))
